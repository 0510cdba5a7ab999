"""watzctl, with a mock TEE."""

import signal

import pytest

from watz_sdk.codes import Code
from watz_sdk.formats.launch import LaunchRecord


def run_arguments(board, bundle):
    launch = LaunchRecord(board.id, "app", 1, bytes(32)).sign(board.fleet.release_key)
    files = {"keys.cose": board.fleet.key_list, "launch": launch, "bundle": bundle.encode()}
    for name, content in files.items():
        (board.folder / name).write_bytes(content)
    return ["watzctl", "run", *(board.folder / name for name in files)]


def test_identify_prints_the_id_and_the_key(mock_board):
    expected = f"{mock_board.id} {mock_board.key.hex()}\n"
    assert mock_board.run("watzctl", "identify") == (0, expected, "")


def test_tee_failure_is_named(mock_board):
    (mock_board.tee / "identity").unlink()
    status, _, error = mock_board.run("watzctl", "identify")
    assert status == 125
    assert error.startswith("watzctl: tee_unavailable: ") and "0xffff0008" in error


@pytest.mark.parametrize(
    ("bundle", "status", "error"),
    [
        ("app exit 0\n", 0, ""),
        ("app exit 7\n", 7, ""),
        ("app cat 0\n", 0, "input"),
        ("app trap 0\n", 134, "watzctl: trapped: out of? bounds\n"),
        ("", 125, f"watzctl: code_altered: {Code.CODE_ALTERED.meaning}\n"),
    ],
)
def test_run_tells_how_the_app_ended(mock_board, bundle, status, error):
    result = mock_board.run(*run_arguments(mock_board, bundle), input=b"input")
    assert result == (status, bundle, error)


@pytest.mark.parametrize("missing", ["launch", "bundle"])
def test_missing_file_is_named(mock_board, missing):
    arguments = run_arguments(mock_board, "app exit 0\n")
    (mock_board.folder / missing).unlink()
    status, _, error = mock_board.run(*arguments)
    assert status == 125
    assert f"cannot read {mock_board.folder / missing}: No such file" in error


@pytest.mark.parametrize(
    ("action", "number"),
    [("spin", signal.SIGTERM), ("cat", signal.SIGINT), ("flood", signal.SIGHUP)],
)
def test_signal_stops_an_app_that_spins_reads_or_writes(mock_board, action, number):
    process = mock_board.start(*run_arguments(mock_board, f"app {action} 100\n"))
    assert process.stdout.readline().startswith(b"app ")
    process.send_signal(number)
    assert process.wait(30) == 143
    assert not mock_board.has_instance("app")


def test_stop_ends_the_one_instance_of_an_app(mock_board):
    arguments = run_arguments(mock_board, "app spin 0\n")
    process = mock_board.start(*arguments)
    assert process.stdout.readline() == b"app spin 0\n"
    assert mock_board.run(*arguments)[2].startswith("watzctl: already_running: ")
    assert mock_board.run("watzctl", "stop", "app") == (0, "", "")
    assert process.wait(30) == 143
    assert mock_board.run("watzctl", "stop", "app") == (1, "", "watzctl: app is not running\n")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("# note\n\nverifier", "line 3: write the line as `key = value`"),
        ("colour = red", "line 1: the key is not one of"),
        ("verifier = http://127.0.0.1", "line 1: the verifier must be an https:// URL"),
        ("verifier = https://", "line 1: the verifier must be an https:// URL"),
        ("verifier = https://127.0.0.1", "set authority"),
        ("app_user = nobody", "line 1: the value must be a whole number"),
        ("app_user = 4294967295", "line 1: the value must be a whole number"),
        ("log_rate = -1", "line 1: the value must be a whole number"),
        ("stream sensor = /dev/null", "line 1: write the line as `stream APP.NAME = PATH`"),
        ("stream app.sensor = here", "line 1: the path must be absolute"),
        ("stream a.b = /dev/null\n" * 65, "line 65: the limit is 64 streams"),
        ("keepalive = 4", "line 1: the value must be from 5 to 2400 seconds"),
        ("report_every = 2401", "line 1: the value must be from 5 to 2400 seconds"),
        ("proxy = gate:3128", "line 1: write the proxy as http://HOST:PORT"),
        ("proxy = http://me:secret@gate", "line 1: give the proxy's user and password as"),
        ("proxy_password = secret", "proxy_password needs proxy_user"),
        ("state = here", "line 1: the path must be absolute"),
        ("state = /" + "a" * 600, "line 1: the value is over 511 bytes"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_settings_are_explained(mock_board, text, problem):
    mock_board.settings.write_text(text)
    status, output, error = mock_board.run(*run_arguments(mock_board, "app exit 0\n"))
    assert (status, output) == (125, "")
    assert problem in error
