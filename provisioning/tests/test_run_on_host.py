"""`watz run`, on its default target."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from watz_sdk.build import build_project

SOURCE = r"""
#include <stdio.h>
#include <watz.h>

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    FILE *input = *mode == 's' ? fdopen(watz_stream_open("sensor", 0), "r") : stdin;

    if (*mode == 't')
        __builtin_trap();
    if (!fopen("/only-once", "wx"))
        return 9;
    for (int byte; (byte = getc(input)) != EOF; fflush(stdout))
        putchar(byte);
    return 7;
}
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    (folder / "main.c").write_text(SOURCE)
    (folder / "watz.toml").write_text('name = "app"\nsources = ["main.c"]\nstreams = ["sensor"]')
    return [Path(sys.executable).with_name("watz"), "run", build_project(folder)]


@pytest.fixture
def run(command):
    def run(*words, input=""):
        result = subprocess.run(
            [*command, *words], input=input, capture_output=True, text=True, timeout=300
        )
        return result.returncode, result.stdout, result.stderr

    return run


def test_streams_and_status_pass_and_each_volume_is_fresh(run):
    assert run(input="one") == (7, "one", "")
    assert run("--on", "host", input="two") == (7, "two", "")


def test_trap_exits_with_134(run):
    status, output, errors = run("--", "trap")
    assert (status, output) == (134, "")
    assert errors.startswith("watzctl: trapped: unreachable\n    in main\n")


def test_stream_is_bound_to_a_file(run, tmp_path):
    (tmp_path / "readings").write_text("21.5")
    assert run("--stream", f"sensor={tmp_path}/readings", "--", "stream") == (7, "21.5", "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--stream sensor", "is not NAME=FILE"),
        ("--stream other=/dev/null", "has no stream 'other'"),
        ("--stream sensor=no-such-file", "There is no no-such-file"),
        ("--stream sensor=/dev/null --on board", "works on the host"),
        ("--secret default", "For example: --secret default="),
        ("--secret other=/dev/null", "has no secret 'other'"),
        ("--secret default=/dev/null --secret default=/dev/null", "given twice"),
        ("--secret default=/dev/null --on board", "works on the host"),
        ("--storage 5GiB", "limited to 4 GiB"),
    ],
)
def test_bad_option_is_explained(run, words, message):
    status, _, error = run(*words.split())
    assert status != 0 and message in error and "Traceback" not in error


def test_damaged_cache_is_not_run(run, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert run()[0] == 7
    [entry] = (tmp_path / "watz/code").iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:-100])
    assert run()[0] == 7 and entry.read_bytes() == whole


def test_signal_stops_the_app_and_leaves_nothing(command, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        run.stdin.write(b"x")
        assert run.stdout.read(1) == b"x"
        run.send_signal(signal.SIGTERM)
        assert run.wait(300) == 143
    assert not list(tmp_path.iterdir())
