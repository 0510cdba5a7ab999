"""The certificates of a fleet's servers, authorities and boot keys."""

import datetime
import ipaddress
from collections.abc import Sequence

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from watz_sdk.formats.keys import PrivateKey

Signer = PrivateKey | RSAPrivateKey

# A board with no battery wakes up in 1970, and must still reach its servers.
_VALID_FROM = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
# RFC 5280's "no expiry". An image outlives any date, and certificates are replaced by rotation.
_VALID_UNTIL = datetime.datetime(9999, 12, 31, 23, 59, 59, tzinfo=datetime.UTC)


def authority_certificate(key: Signer, name: str) -> bytes:
    return _finish(_draft(key, name, is_authority=True).issuer_name(_named(name)), key)


def cross_certificate(key: PrivateKey, name: str, old: bytes, old_key: PrivateKey) -> bytes:
    """Lets whoever trusts only the old authority accept what the new one issues."""
    return _finish(_draft(key, name, is_authority=True).issuer_name(_subject_of(old)), old_key)


def hosts_of(certificate: bytes) -> list[str]:
    extensions = x509.load_pem_x509_certificate(certificate).extensions
    names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return [str(name.value) for name in names]


def server_certificate(
    key: PrivateKey, hosts: Sequence[str], authority: bytes, authority_key: PrivateKey
) -> bytes:
    draft = (
        _draft(key, "WATZ server", is_authority=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectAlternativeName(_alternative_names(hosts)), critical=False)
    )
    return _finish(draft.issuer_name(_subject_of(authority)), authority_key)


def client_certificate(
    key: PrivateKey, name: str, authority: bytes, authority_key: PrivateKey
) -> bytes:
    draft = _draft(key, name, is_authority=False).add_extension(
        x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH]), critical=False
    )
    return _finish(draft.issuer_name(_subject_of(authority)), authority_key)


def signing_certificate(key: Signer, name: str, authority: bytes, authority_key: Signer) -> bytes:
    """For a boot ROM, so with no critical extension that it would have to understand."""
    draft = _plain_draft(key, name).add_extension(x509.BasicConstraints(False, None), False)
    return _finish(draft.issuer_name(_subject_of(authority)), authority_key)


def _draft(key: Signer, name: str, *, is_authority: bool) -> x509.CertificateBuilder:
    usage = x509.KeyUsage(
        digital_signature=not is_authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        encipher_only=False,
        decipher_only=False,
    )
    constraints = x509.BasicConstraints(is_authority, path_length=None)
    draft = _plain_draft(key, name).add_extension(constraints, critical=True)
    return draft.add_extension(usage, critical=True)


def _plain_draft(key: Signer, name: str) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder()
        .subject_name(_named(name))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(_VALID_FROM)
        .not_valid_after(_VALID_UNTIL)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _finish(draft: x509.CertificateBuilder, signer: Signer) -> bytes:
    identifier = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key())
    certificate = draft.add_extension(identifier, critical=False).sign(signer, hashes.SHA256())
    return certificate.public_bytes(serialization.Encoding.PEM)


def _named(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _subject_of(certificate: bytes) -> x509.Name:
    return x509.load_pem_x509_certificate(certificate).subject


def _alternative_names(hosts: Sequence[str]) -> list[x509.GeneralName]:
    names: list[x509.GeneralName] = []
    for host in hosts:
        try:
            names.append(x509.IPAddress(ipaddress.ip_address(host)))
        except ValueError:
            names.append(x509.DNSName(host))
    return names
