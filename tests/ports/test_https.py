"""curl talks to a server in the TEE whose key only the verifier has ever given it."""

import io
import subprocess

import pytest
from cryptography.hazmat.primitives import serialization

from watz_provisioning.certificates import authority_certificate, server_certificate
from watz_provisioning.dev_fleet import wait_for
from watz_provisioning.ports import free_port
from watz_sdk.codes import Code
from watz_sdk.formats.keys import new_key

from ..board.harness import unique
from .programs import module_of

ADDRESS, PORT = "10.0.3.15", 8443


@pytest.fixture(scope="module")
def web_board(fleet, client):
    """An online board's id, and the loopback port that leads to PORT on its second network."""
    port = free_port()
    forward = f"hostfwd=tcp:127.0.0.1:{port}-{ADDRESS}:{PORT}"
    network = ["-netdev", f"user,id=web,ipv6=off,net=10.0.3.0/24,{forward}"]
    network += ["-device", "virtio-net-pci,netdev=web,romfile="]

    board = fleet.board(unique("web"))
    board.power_on(fleet.accepted_firmware("small").chain, fleet.site(), qemu_options=network)
    board.wait_until_up()
    board.output_of("sh", "-c", f"ip link set eth1 up && ip address add {ADDRESS}/24 dev eth1")
    yield client.endorse(board.identify()[1])["id"], port
    board.power_off()


def new_identity():
    """Return an authority's certificate, and a server's certificate and key."""
    authority_key, key = new_key(), new_key()
    authority = authority_certificate(authority_key, "HTTPS test")
    certificate = server_certificate(key, ["127.0.0.1"], authority, authority_key)
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return authority, certificate + private


def test_curl_talks_to_a_server_whose_key_came_by_attestation(client, web_board, tmp_path):
    device, port = web_board
    app = unique("https")
    authority, secret = new_identity()
    (tmp_path / "ours.pem").write_bytes(authority)
    (tmp_path / "other.pem").write_bytes(new_identity()[0])

    def curl(path, trusted="ours.pem"):
        options = ["--silent", "--fail", "--noproxy", "*", "--max-time", "300"]
        url = f"https://127.0.0.1:{port}{path}"
        command = ["curl", "--disable", *options, "--cacert", tmp_path / trusted, url]
        result = subprocess.run(command, stdout=subprocess.PIPE)
        return result.returncode, result.stdout

    client.set_secret(app, "default", io.BytesIO(secret))
    client.push(module_of("https").read_bytes(), app, device)
    log = wait_for("the server's first line", lambda: client.logs(app, device))
    assert log[0]["text"] == "listening\n"
    attested = [(entry["purpose"], entry["verdict"]) for entry in client.attestations(device, app)]
    assert attested == [("launch", Code.OK.slug), ("secret", Code.OK.slug)]

    untrusted, not_found = 60, 22
    assert curl("/3") == (0, b"0\n1\n2\n")
    assert curl("/3", trusted="other.pem") == (untrusted, b"")
    assert curl("/nothing") == (not_found, b"")
    assert curl("/50000") == (0, b"".join(b"%d\n" % n for n in range(50000)))
