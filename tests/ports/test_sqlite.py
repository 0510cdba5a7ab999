import subprocess

from watz_sdk.paths import built

from .programs import App


def test_speedtest1_on_the_volume_gives_the_native_hash(large, tmp_path):
    speedtest = ["speedtest1", "--verify", "--size", "10", "speed.db"]
    native = subprocess.run(
        [built("ports/native/sqlite"), *speedtest], cwd=tmp_path, capture_output=True, check=True
    )
    app = App(large)

    verdict = app.output_of("sqlite", *speedtest).splitlines()[-1]

    assert verdict.startswith(b"Verification Hash: ")
    assert verdict == native.stdout.splitlines()[-1]
    check = b"PRAGMA integrity_check; SELECT count(*) > 0 FROM sqlite_schema"
    assert app.output_of("sqlite", "sql", "speed.db", stdin=check) == b"ok\n1\n"
