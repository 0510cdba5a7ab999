"""The certificate with which a board connects to the broker."""

import datetime

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from watz_sdk.codes import Code
from watz_sdk.formats.keys import PublicKey, point_of
from watz_sdk.formats.refusal import Refusal, require
from watz_verifier.keys.online import OnlineKeys

LIFETIME = datetime.timedelta(days=365)
_CLOCK_SLACK = datetime.timedelta(hours=1)


def requested_key(certificate_request: bytes) -> PublicKey:
    """Only the key is taken from a request; its names and extensions count for nothing."""
    try:
        request = x509.load_der_x509_csr(certificate_request)
        key, is_signed = request.public_key(), request.is_signature_valid
    except (ValueError, x509.InvalidVersion, UnsupportedAlgorithm):
        raise Refusal(Code.MALFORMED, "The certificate request is not PKCS#10 in DER.") from None
    if not isinstance(key, PublicKey):
        raise Refusal(Code.BAD_POINT)
    point_of(key)  # refuses another curve
    require(is_signed, "The certificate request is not signed by its key.", Code.BAD_SIGNATURE)
    return key


def issue_certificate(keys: OnlineKeys, device_id: str, key: PublicKey) -> str:
    now = datetime.datetime.now(datetime.UTC)
    authority = keys.client_authority_key
    identifier = x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.public_key())
    certificate = (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, device_id)]))
        .issuer_name(keys.client_authority.subject)
        .public_key(key)
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SLACK)
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH]), critical=False)
        .add_extension(identifier, critical=False)
        .sign(authority, hashes.SHA256())
    )
    return certificate.public_bytes(serialization.Encoding.PEM).decode()
