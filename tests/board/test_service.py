"""What the verifier promises of a board's life, seen on an emulated board with the real agent."""

import datetime
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from watz_provisioning import rotation
from watz_provisioning.dev_fleet import DevFleet, wait_for
from watz_provisioning.fleet_keys import load_key
from watz_sdk.paths import built

from .harness import c_app

APP, CERTIFICATE = "reader", "/data/watz/certificate.pem"


class Site:
    """A fleet of its own, as its keys get replaced, with one board that runs an app."""

    def __init__(self, fleet, client):
        self.fleet, self.client, self.board = fleet, client, fleet.board("board")
        # What the image holds never changes, whatever is rotated later.
        self.image = fleet.accepted_firmware("small").chain, fleet.site()
        self.power_on()
        self.id, key = self.board.identify()
        client.endorse(key)
        client.set_secret(APP, "default", io.BytesIO(b"model"))
        self.expect_secret(lambda: client.push(c_app("fetch"), APP, self.id))

    def power_on(self):
        self.board.power_on(*self.image)
        self.board.wait_until_up()

    def granted(self, purpose):
        entries = self.client.attestations(self.id)
        return [e for e in entries if (e["purpose"], e["verdict"]) == (purpose, "ok")]

    def expect(self, purpose, cause):
        before = len(self.granted(purpose))
        cause()
        wait_for(f"the board to attest for its {purpose}", lambda: self.granted(purpose)[before:])

    def expect_secret(self, cause):
        self.expect("secret", cause)
        wait_for(
            "the board to be online", lambda: self.client.device(self.id)["status"] == "online"
        )

    def certificate(self):
        return x509.load_pem_x509_certificate(self.board.output_of("cat", CERTIFICATE).encode())

    def rotate(self, kind, step):
        command = [Path(sys.executable).with_name("watz"), "provision", "rotate", kind, step]
        variables = os.environ | {"WATZ_HOME": str(self.fleet.home)}
        wait_for(
            f"the step {step} of {kind}",
            lambda: subprocess.run(command, env=variables, timeout=120).returncode == 0,
        )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    fleet = DevFleet(tmp_path_factory.mktemp("service"))
    try:
        fleet.services.start()
        with fleet.services.client() as client:
            yield Site(fleet, client)
    finally:
        fleet.down()


def test_board_attests_on_demand_and_veraisons_cose_accepts_its_evidence(site):
    first = site.certificate()
    site.expect("enrolment", lambda: site.client.call("POST", f"/v1/devices/{site.id}/attest"))
    wait_for("a new certificate", lambda: site.certificate() != first)

    query = "SELECT encode(evidence, 'hex') FROM attestations WHERE purpose = 'secret' LIMIT 1"
    psql = ["psql", site.fleet.services.database_url, "-XAtc", query]
    evidence = bytes.fromhex(subprocess.check_output(psql, text=True, timeout=60))
    checker = [built("peers/check-cose"), site.client.device(site.id)["public_key"]]
    assert APP.encode().hex().encode() in subprocess.check_output(
        checker, input=evidence, timeout=60
    )


def test_certificate_that_expired_while_the_board_was_away_is_renewed(site):
    old, now = site.certificate(), datetime.datetime.now(datetime.UTC)
    dates = now - datetime.timedelta(400), now - datetime.timedelta(35)
    draft = x509.CertificateBuilder(
        old.issuer, old.subject, old.public_key(), 1, *dates, list(old.extensions)
    )
    expired = draft.sign(load_key(site.fleet.keys.online / "client-authority.key"), hashes.SHA256())
    site.board.put(CERTIFICATE, expired.public_bytes(serialization.Encoding.PEM))
    site.expect("enrolment", lambda: site.board.output_of("killall", "watzd"))
    wait_for("a new certificate", lambda: site.certificate().not_valid_after_utc > now)
    assert "certificate verify failed" in site.fleet.services.broker.daemon.log_file.read_text()


def test_every_online_key_rotates_under_a_running_board(site):
    for kind in rotation.KINDS:
        for step in rotation.STEPS:
            site.rotate(kind, step)
    site.expect_secret(lambda: site.client.push(c_app("fetch"), APP, site.id))


def test_board_with_a_wiped_disk_gets_its_app_and_secret_back(site):
    site.board.power_off()
    site.board.disk.unlink()
    site.expect_secret(site.power_on)


def test_revoked_board_loses_the_broker_and_its_app_gets_no_secret(site):
    def refusals():
        return {e["purpose"]: e["verdict"] for e in site.client.attestations(site.id, refused=True)}

    site.client.revoke(site.id)
    wait_for("the board to be cut off", lambda: refusals().get("enrolment") == "device_revoked")
    site.board.output_of("killall", "watzd")  # the app starts again from the disk
    wait_for("the app to be refused", lambda: refusals().get("secret") == "device_revoked")
