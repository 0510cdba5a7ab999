"""The broker's access rules, with certificates that the verifier issued."""

import socket
import ssl

import pytest

from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.formats import mqtt

from .fleet import module


def test_board_cannot_read_anothers_topics(fleet, board, app):
    spy = fleet.board().connect()
    for topic in ("#", "watz/+/up/#", f"watz/{board.id}/down/#", "$share/g/watz/#", "$SYS/#"):
        spy.subscribe(topic)
    fleet.client.push(module(), app, board.connect().id)
    board.download(*fleet.desired(board).apps)
    fleet.desired(spy)  # comes after all of the above
    own = {f"watz/{spy.id}/down/{subject}" for subject in ("desired", "heard")}
    assert {message.topic for message in spy.inbox.queue} <= own


def test_board_can_write_only_its_own_up_topics(fleet):
    board, other = fleet.board().connect(), fleet.board()
    state = mqtt.State(5).encode()
    for topic in (f"{other.id}/up/state", f"{other.id}/down/desired", f"{board.id}/down/desired"):
        assert not board.publish(f"watz/{topic}", state)
    assert board.publish(f"watz/{board.id}/up/state", state)
    fleet.settle(board)
    reported = [fleet.client.device(b.id)["reported_sequence"] for b in (board, other)]
    assert reported == [5, 0]


def test_board_cannot_take_over_anothers_session(fleet):
    board = fleet.board().connect(client_id="shared")
    for client_id in ("shared", board.id, "gateway"):
        thief = fleet.board().connect(client_id)
        assert not thief.publish(f"watz/{board.id}/down/desired", b"")
    assert fleet.desired(board).device_id == board.id
    assert not board.is_cut_off


@pytest.mark.parametrize("certificate", ["none", "another fleet's", "the server's"])
def test_broker_admits_no_other_certificate(fleet, tmp_path, certificate):
    tls = ssl.create_default_context(cafile=fleet.services.authority_file)
    if certificate == "the server's":
        tls.load_cert_chain(*(fleet.services.keys.online / f"https.{e}" for e in ("crt", "key")))
    elif certificate == "another fleet's":
        foreign = FleetKeys(tmp_path / "foreign")
        foreign.create_missing(["localhost"])
        tls.load_cert_chain(foreign.online / "gateway.crt", foreign.online / "gateway.key")
    connect_packet = b"\x10\x0d\0\x04MQTT\x04\x02\0\x3c\0\x01x"
    with socket.create_connection(("127.0.0.1", fleet.services.broker_port), 30) as plain:
        try:
            with tls.wrap_socket(plain, server_hostname="127.0.0.1") as connection:
                connection.sendall(connect_packet)
                answer = connection.recv(4)
        except (ssl.SSLError, ConnectionError) as error:
            assert not isinstance(error, ssl.SSLCertVerificationError)
            answer = b""
    assert answer == b""
