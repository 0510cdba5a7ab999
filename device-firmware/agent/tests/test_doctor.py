"""`watzctl doctor` and the watchdog, with a mock TEE. tests/board has the doctor on a board."""

import datetime
import socket

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from watz_sdk.formats import keys

CHECKS = ["tee", "secure-boot", "memory", "records", "clock", "network"]


@pytest.fixture(autouse=True)
def empty_agent_log(mock_board):
    """The fleet reads it when it closes, and the doctor needs no watzd."""
    (mock_board.folder / "watzd.log").touch()


def verdicts(board, *names):
    status, output, _ = board.run("watzctl", "doctor", *names)
    return status, [line.partition(":")[0] for line in output.splitlines()]


def test_a_sound_board_passes_every_check(mock_board, fleet):
    assert verdicts(mock_board) == (0, [f"ok {name}" for name in CHECKS])


@pytest.mark.parametrize(("question", "name"), list(enumerate(CHECKS[1:4])))
def test_what_the_core_denies_fails_that_check_alone(mock_board, question, name):
    (mock_board.tee / f"{question}.no").touch()
    expected = [f"{'FAILED' if check == name else 'ok'} {check}" for check in CHECKS[:4]]
    assert verdicts(mock_board, *CHECKS[:4]) == (1, expected)


def test_firmware_with_no_ta_or_no_fleet_root_fails(mock_board):
    (mock_board.tee / "identity").write_bytes(mock_board.key + bytes(65))
    assert "FAILED tee: the firmware holds no fleet root" in mock_board.run("watzctl", "doctor")[1]
    (mock_board.tee / "identity").unlink()
    assert verdicts(mock_board, "tee") == (1, ["FAILED tee"])


@pytest.mark.parametrize("year", [2001, 2201])
def test_a_clock_outside_the_authoritys_dates_fails_and_so_does_tls(mock_board, fleet, year):
    key, name = keys.new_key(), x509.Name.from_rfc4514_string("CN=out of date")
    dates = datetime.datetime(year, 1, 1), datetime.datetime(year + 1, 1, 1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    pem = certificate.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    mock_board.fleet.authority_file.write_bytes(pem)
    assert verdicts(mock_board, "clock", "network") == (1, ["FAILED clock", "FAILED network"])


def test_settings_without_a_verifier_are_named(mock_board):
    expected = "FAILED network: the settings name no verifier\n"
    assert mock_board.run("watzctl", "doctor", "network") == (1, expected, "")


def test_an_unknown_check_runs_none(mock_board):
    assert verdicts(mock_board, "tee", "tea") == (2, [])


def test_watzd_keeps_feeding_systemds_watchdog(mock_board, fleet):
    name = f"watz-test-{mock_board.id}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        systemd.settimeout(120)
        fleet.start_agent(variables={"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "40000"})
        assert [systemd.recv(64) for _ in range(20)] == [b"READY=1\nWATCHDOG=1"] * 20
