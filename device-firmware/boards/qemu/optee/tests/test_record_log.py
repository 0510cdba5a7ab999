import subprocess

from watz_sdk.paths import built


def test_records_survive_a_power_cut_at_every_write_of_the_flash():
    result = subprocess.run([built("volume-tests/record-log-test")], capture_output=True)
    assert (result.stderr.decode(), result.returncode) == ("", 0)
