import subprocess

from watz_sdk.paths import built


def test_decisions_follow_their_tables():
    result = subprocess.run([built("linux-tests/bin/reconcile-test")], capture_output=True)
    assert (result.stdout.decode(), result.returncode) == ("", 0)
