"""Starting, stopping and losing the servers."""

import io
import os
from dataclasses import replace

import pytest

from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.cli.main import main
from watz_sdk.client import Unreachable
from watz_sdk.codes import Code

from .fleet import eventually, module, refusal_of
from .simulated_board import FIRMWARE

DESK_FIRMWARE = replace(FIRMWARE, board="imx8mq-development")


def test_development_mode_takes_emulated_boards_and_all_includes_later_ones(private_fleet):
    pushed = private_fleet.client.push(module(), "app", "all")
    private_fleet.client.set_secret("app", "default", io.BytesIO(b"model"))
    board = private_fleet.board().connect()
    assert [app.name for app in private_fleet.desired(board).apps] == ["app"]
    board.seal(pushed)
    assert board.attest(emulated=True, memory_protected=False) == (1, b"model")

    private_fleet.accept(DESK_FIRMWARE)
    assert board.attest(secure_boot=False, firmware=DESK_FIRMWARE) == (1, b"model")
    assert refusal_of(board.attest, secure_boot=False) == Code.SECURE_BOOT_OFF


def test_an_unfused_board_is_refused_outside_development_whatever_its_firmware(fleet, board, app):
    fleet.accept(DESK_FIRMWARE)
    assert (
        refusal_of(board.attest, secure_boot=False, firmware=DESK_FIRMWARE) == Code.SECURE_BOOT_OFF
    )


def test_verifier_outlives_its_servers_and_a_session_outlives_the_verifier(private_fleet):
    fleet, services = private_fleet, private_fleet.services
    board = fleet.board()
    board.seal(fleet.client.push(module(), "app", "all"))
    fleet.client.set_secret("app", "default", io.BytesIO(b"model"))

    services.broker.stop()
    eventually(lambda: not fleet.client.is_ready())
    services.broker.start(services.broker_port, services.keys)
    eventually(fleet.client.is_ready)
    before = fleet.desired(board.connect())

    ((port,),) = fleet.sql("SELECT inet_server_port()")
    services.database.stop()
    with pytest.raises(Unreachable, match="database"):
        fleet.client.devices()
    services.database.start(port)
    fleet.client.push(module(), "second", "all")
    assert len(board.next_desired(after=before.sequence).apps) == 2

    channel, stale = board.handshake(), board.handshake()
    fleet.sql("UPDATE tickets SET expires_at = now() WHERE id = $1", stale.session)
    services.stop()
    services.start()
    assert board.finish(channel, board.msg2(channel)) == (1, b"model")
    eventually(lambda: not fleet.sql("SELECT FROM tickets WHERE id = $1", stale.session))
    assert "traceback" not in services.verifier.log_file.read_text()


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("WATZ_KEYS", "", "WATZ_KEYS is not set"),
        ("WATZ_APP_LOG_DAYS", "0", "from 1 to"),
        ("WATZ_TRUSTED_PROXIES", "*", "networks"),
        ("WATZ_OIDC_ISSUER", "http://127.0.0.1", "https://"),
        ("WATZ_TOKEN_FILE", "{folder}/short", "32 to 512"),
        ("WATZ_KEYS", "{folder}", "release.key"),
        ("WATZ_KEYS", "{folder}/other/online", "another key-encryption key"),
        ("WATZ_BROKER", "nowhere", "HOST:PORT"),
        ("WATZ_LISTEN", "127.0.0.1:{busy}", "WATZ_LISTEN"),
        ("WATZ_DEVELOPMENT", "false", "0 or 1"),
        ("WATZ_DATABASE_URL", "nonsense", "WATZ_DATABASE_URL"),
        ("WATZ_DATABASE_URL", "{wrong_password}", "password authentication failed"),
    ],
)
def test_serve_names_a_wrong_setting(
    fleet, tmp_path, monkeypatch, capsys, variable, value, message
):
    services = fleet.services
    (tmp_path / "short").write_text("admin")
    FleetKeys(tmp_path / "other").create_missing(["localhost"])
    value = value.format(
        folder=tmp_path,
        busy=services.port,
        wrong_password=services.database_url.replace("@", "0@"),
    )
    settings = services.verifier_environment() | {"WATZ_LISTEN": "127.0.0.1:0"}
    monkeypatch.setattr(os, "environ", settings | {variable: value})
    assert main(["serve"]) == 1
    assert message in capsys.readouterr().err
