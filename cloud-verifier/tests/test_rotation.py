"""Each kind of key is replaced under a running verifier, with a board that knows only the old."""

import io
import shutil
import socket
import ssl

import jwt
import pytest

from watz_provisioning import rotation
from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.cli.main import main
from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import key_id
from watz_verifier.keys.online import OnlineKeys

from .fleet import eventually, module, refusal_of


@pytest.fixture
def fleet(private_fleet, monkeypatch):
    monkeypatch.setenv("WATZ_HOME", str(private_fleet.services.home))
    pid = private_fleet.services.verifier.pid
    yield private_fleet
    assert private_fleet.services.verifier.pid == pid


def report(fleet):
    return fleet.client.call("GET", "/v1/keys")


def rotate(fleet, kind, step):
    """The command refuses until the verifier has caught up with the step before."""
    eventually(lambda: main(["provision", "rotate", kind, step]) == 0)
    eventually(lambda: report(fleet)["replicas"] == [fleet.services.keys.fingerprint])


def test_signing_keys(fleet, board, app, capsys):
    def follow():
        desired = fleet.desired(board)
        board.report(desired, "running")
        return desired.apps[0]

    old, first = board.connect().trusted, follow()
    eventually(lambda: fleet.client.device(board.id)["apps"])
    rotate(fleet, "signing", "prepare")
    assert board.attest() == (1, b"model")  # by an app that knows only the old list
    assert main(["provision", "rotate", "signing", "activate"]) == 1
    assert "1 boards behind" in capsys.readouterr().err
    assert follow() == first and board.trusted.serial == 2
    published = jwt.PyJWKSet.from_dict(fleet.client.call("GET", "/.well-known/jwks.json"))
    assert [k.key_id for k in published] == [key_id(p).hex() for p in board.trusted.verifier_keys]

    rotate(fleet, "signing", "activate")
    assert board.attest() == (1, b"model")
    eventually(lambda: report(fleet)["bundles_to_sign"] == 0)
    assert board.launch_of(follow()).sequence > board.launch_of(first).sequence

    rotate(fleet, "signing", "finish")
    last = follow()
    assert not {*old.release_keys, *old.verifier_keys} & {
        *board.trusted.release_keys,
        *board.trusted.verifier_keys,
    }
    assert board.download(last)[1].release == first.release
    assert board.attest() == (1, b"model")
    board.trusted = old
    assert refusal_of(board.attest) == Code.FALSE_VERIFIER


def test_storage_key(fleet, board, app, tmp_path):
    stolen = shutil.copytree(fleet.services.keys.online, tmp_path / "stolen")
    for version, step in enumerate(rotation.STEPS, 2):
        channel = board.handshake()
        rotate(fleet, "storage", step)
        assert board.finish(channel, board.msg2(channel))[0] == version - 1
        fleet.client.set_secret(app, "default", io.BytesIO(step.encode()))
    fleet.client.call("POST", f"/v1/secrets/{app}/default/versions/1/use")
    assert board.attest() == (1, b"model")
    with pytest.raises(WatzError, match="another key-encryption key"):
        fleet.replica(WATZ_KEYS=str(stolen))


def test_storage_rotation_that_is_finished_too_soon_loses_no_secret(fleet, board):
    keys = fleet.services.keys
    old = (keys.online / "key-encryption.key").read_bytes()
    (row,) = fleet.sql("SELECT id, wrapped_by, wrapped FROM data_keys")
    for step in ("prepare", "activate"):
        rotate(fleet, "storage", step)
    eventually(lambda: report(fleet)["keys_to_wrap"] == 0)
    # A damaged file holds the replica back, so that the row is still old when the key goes.
    good = (keys.online / "verifier.key").read_bytes()
    (keys.online / "verifier.key").write_text("half written")
    eventually(lambda: "verifier.key" in fleet.services.verifier.log_file.read_text())
    rotation.rotate(keys, "storage", "finish")
    fleet.sql("UPDATE data_keys SET wrapped_by = $2, wrapped = $3 WHERE id = $1", *row)
    (keys.online / "verifier.key").write_bytes(good)
    eventually(lambda: report(fleet)["replicas"] == [keys.fingerprint])
    assert board.attest() == (1, b"model")
    assert [path.read_bytes() for path in keys.folder.glob("offline/key-encryption.*")] == [old]


def is_admitted_as_gateway(services, keys):
    tls = ssl.create_default_context(cafile=services.authority_file)
    tls.load_cert_chain(keys / "gateway.crt", keys / "gateway.key")
    with socket.create_connection(("127.0.0.1", services.broker.gateway_port), 60) as plain:
        try:
            with tls.wrap_socket(plain, server_hostname="127.0.0.1") as connection:
                connection.sendall(b"\x10\x0d\0\x04MQTT\x04\x02\0\x3c\0\x01x")
                return connection.recv(4) == b"\x20\x02\0\0"
        except (ssl.SSLError, ConnectionError):
            return False


def test_tls_authorities_twice_over(fleet, tmp_path):
    services = fleet.services
    first_keys = shutil.copytree(services.keys.online, tmp_path / "first")
    connected, in_a_drawer = fleet.board().connect(), fleet.board()
    old_enrolment, broker = in_a_drawer.enrol(), services.broker.daemon.pid
    image = services.authority_file.read_bytes()
    for step in rotation.STEPS * 2:
        rotate(fleet, "tls", step)
        assert fleet.desired(fleet.board().connect()) and fleet.desired(connected)
        assert is_admitted_as_gateway(services, services.keys.online)
    assert OnlineKeys(first_keys).share != OnlineKeys(services.keys.online).share
    assert is_admitted_as_gateway(services, first_keys)
    assert services.broker.daemon.pid == broker and not connected.is_cut_off
    assert image.decode() not in connected.enrol().broker_authority

    services.broker.stop()
    eventually(lambda: not fleet.client.is_ready())
    services.broker.start(services.broker_port, services.keys)
    eventually(fleet.client.is_ready)
    assert not is_admitted_as_gateway(services, first_keys)
    with pytest.raises(OSError):
        in_a_drawer.connect(enrolment=old_enrolment)
    in_a_drawer.disconnect()
    in_a_drawer.reopen_https(image.decode())
    assert fleet.desired(in_a_drawer.connect())


def test_damaged_folder_leaves_the_running_keys_in_use(fleet, board):
    (fleet.services.keys.online / "verifier.key").write_text("half written")
    eventually(lambda: "verifier.key" in fleet.services.verifier.log_file.read_text())
    assert board.attest() == (1, b"model")
    assert fleet.client.push(module(b"new"), "other", board.id)["boards"] == 1


def test_steps_come_in_order_and_an_interrupted_one_is_completed(tmp_path, monkeypatch):
    keys = FleetKeys(tmp_path)
    keys.create_missing(["localhost"])
    old = (keys.online / "key-encryption.key").read_bytes()
    with pytest.raises(WatzError, match="is `prepare`"):
        rotation.rotate(keys, "storage", "finish")
    rotation.rotate(keys, "storage", "prepare")
    with monkeypatch.context() as patch:
        patch.setattr(rotation, "_complete", lambda _: None)
        rotation.rotate(keys, "storage", "activate")
    with pytest.raises(WatzError, match="is `finish`"):
        rotation.rotate(keys, "storage", "activate")
    assert (keys.online / "key-encryption.old.key").read_bytes() == old
    assert (keys.online / "key-encryption.key").read_bytes() != old
