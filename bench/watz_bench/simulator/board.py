"""One simulated board: what its TA would say, and how its agent would enrol."""

import ssl
import tempfile

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from watz_bench.simulator.https import Connection
from watz_provisioning.key_store import private_pem
from watz_sdk.formats import handshake, keys
from watz_sdk.formats.enrolment import Challenge, Enrolment, EnrolmentRequest, enrolment_anchor
from watz_sdk.formats.evidence import Evidence, Firmware, Kind, SealedIdentity
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.key_list import KeyList

FIRMWARE = Firmware("simulated", 1, sha256(b"simulated OP-TEE"), sha256(b"simulated TA"))


class Board:
    def __init__(self) -> None:
        self._key = keys.new_key()
        self.point = keys.point_of(self._key)
        self.id = keys.device_id(self.point)

    def evidence(self, kind: Kind, anchor: bytes, app: SealedIdentity | None = None) -> bytes:
        """It says that it is emulated, so a production verifier trusts none of this."""
        claims = {"secure_boot": True, "emulated": True, "memory_protected": False}
        return Evidence(anchor, kind, self.point, FIRMWARE, identity=app, **claims).sign(self._key)

    async def enrol(self, https: Connection) -> tuple[Enrolment, ssl.SSLContext]:
        """Return the verifier's answer, and the TLS settings with which to reach the broker."""
        transport_key = keys.new_key()
        draft = x509.CertificateSigningRequestBuilder().subject_name(x509.Name([]))
        request = draft.sign(transport_key, hashes.SHA256()).public_bytes(
            serialization.Encoding.DER
        )
        nonce = Challenge.decode(await https.post("/v1/enrol/challenge")).nonce
        evidence = self.evidence(Kind.PLATFORM, enrolment_anchor(nonce, request))
        answer = await https.post("/v1/enrol", EnrolmentRequest(nonce, request, evidence).encode())
        enrolment = Enrolment.decode(answer)
        tls = ssl.create_default_context(cadata=enrolment.broker_authority)
        with tempfile.NamedTemporaryFile() as file:
            file.write(enrolment.certificate.encode() + private_pem(transport_key))
            file.flush()
            tls.load_cert_chain(file.name)
        return enrolment, tls

    async def fetch_secret(
        self, https: Connection, trusted: KeyList, app: SealedIdentity, name: str = "default"
    ) -> bytes:
        ephemeral = keys.new_key()
        msg1 = await https.post("/v1/attest/handshake", handshake.make_msg0(ephemeral))
        channel = handshake.accept_msg1(msg1, ephemeral, trusted.verifier_keys)
        msg2 = channel.seal_msg2(name, self.evidence(Kind.CHANNEL, channel.anchor, app))
        return channel.open_msg3(await https.post("/v1/attest/evidence", msg2))[1]
