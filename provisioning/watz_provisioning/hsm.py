"""Keys that are made in an HSM and never leave it, through PKCS#11."""

import contextlib
import getpass
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast
from urllib.parse import quote

import pkcs11
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.asymmetric.types import PublicKeyTypes
from pkcs11 import Attribute, KeyType, Mechanism, MechanismFlag, ObjectClass
from pkcs11.util.ec import (
    encode_ec_public_key,
    encode_ecdsa_signature,
    encode_named_curve_parameters,
)
from pkcs11.util.rsa import encode_rsa_public_key
from pkcs11.util.x509 import decode_x509_certificate

from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import sha256

PIN_VARIABLE = "WATZ_HSM_PIN"
_NEVER_LEAVES = {Attribute.SENSITIVE: True, Attribute.EXTRACTABLE: False, Attribute.PRIVATE: True}
_CAUSES = {
    pkcs11.PinIncorrect: f"refused the PIN. Check {PIN_VARIABLE}: more tries may lock it",
    pkcs11.NoSuchToken: "is not there. Connect it, and check its label",
    pkcs11.NoSuchKey: "lacks one of this fleet's keys. Restore the token from its backup",
}


@dataclass(frozen=True)
class Hsm:
    module: str  # the vendor's library
    token: str
    prefix: str  # of this fleet's labels, so that fleets can share a token

    @cached_property
    def _pin(self) -> str:
        if pin := os.environ.get(PIN_VARIABLE):
            return pin
        if not sys.stdin.isatty():
            raise WatzError(f"The token {self.token!r} needs its PIN. Set {PIN_VARIABLE}.")
        return getpass.getpass(f"PIN of {self.token}: ")

    def check(self) -> None:
        with self._session():
            pass

    def create_missing(self, name: str, rsa_bits: int | None) -> PublicKeyTypes:
        """An RSA key of that size, or else a P-256 key."""
        label = self.prefix + name
        with self._session(writes=True) as session:
            try:
                public = session.get_key(ObjectClass.PUBLIC_KEY, label=label)
            except pkcs11.NoSuchKey:
                public = _generate(session, label, rsa_bits)
            der = encode_rsa_public_key(public) if rsa_bits else encode_ec_public_key(public)
        return serialization.load_der_public_key(der)

    def signer(
        self, name: str, public: PublicKeyTypes
    ) -> ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey:
        if isinstance(public, rsa.RSAPublicKey):
            return cast(rsa.RSAPrivateKey, _RsaSigner(self, name, public))
        return cast(ec.EllipticCurvePrivateKey, _CurveSigner(self, name, public))

    def sign(self, name: str, data: bytes, mechanism: Mechanism) -> bytes:
        with self._session() as session:
            key = session.get_key(ObjectClass.PRIVATE_KEY, label=self.prefix + name)
            return bytes(key.sign(data, mechanism=mechanism))

    def keep_certificate(self, name: str, der: bytes) -> None:
        """Beside its key, for tools that look for both in the token."""
        naming = {Attribute.CLASS: ObjectClass.CERTIFICATE, Attribute.LABEL: self.prefix + name}
        with self._session(writes=True) as session:
            for outdated in list(session.get_objects(naming)):
                outdated.destroy()
            kept = {Attribute.TOKEN: True, Attribute.ID: _id_of(self.prefix + name)}
            session.create_object(decode_x509_certificate(der) | naming | kept)

    def uri(self, name: str, *, with_pin: bool = False) -> str:
        pin = f";pin-value={quote(self._pin, safe='')}" if with_pin else ""
        token, label = (quote(text, safe="") for text in (self.token, self.prefix + name))
        return f"pkcs11:token={token};object={label}{pin}"

    def engine_variables(self) -> dict[str, str]:
        """For a tool on OpenSSL's pkcs11 engine, which might try a wrong PIN once for each key."""
        self.check()
        return {"PKCS11_MODULE_PATH": self.module, "PKCS11_PIN": self._pin}

    @contextlib.contextmanager
    def _session(self, *, writes: bool = False) -> Iterator[Any]:
        try:
            token = pkcs11.lib(self.module).get_token(token_label=self.token)
            with token.open(rw=writes, user_pin=self._pin) as session:
                yield session
        except pkcs11.PKCS11Error as error:
            cause = _CAUSES.get(type(error), f"failed through {self.module}: {error!r}")
            raise WatzError(f"The token {self.token!r} {cause}.") from None
        finally:
            pkcs11.unload(self.module)


def _id_of(label: str) -> bytes:
    return sha256(label.encode())[:16]


def _generate(session: Any, label: str, rsa_bits: int | None) -> Any:
    options = {
        "label": label,
        "id": _id_of(label),
        "store": True,
        "capabilities": MechanismFlag.SIGN | MechanismFlag.VERIFY,
        "private_template": _NEVER_LEAVES,
    }
    if rsa_bits:
        return session.generate_keypair(KeyType.RSA, rsa_bits, **options)[0]
    curve = {Attribute.EC_PARAMS: encode_named_curve_parameters("secp256r1")}
    domain = session.create_domain_parameters(KeyType.EC, curve, local=True)
    return domain.generate_keypair(**options)[0]


@dataclass(frozen=True)
class _Signer:
    """As much of `cryptography`'s private key as signing with SHA-256 needs."""

    hsm: Hsm
    name: str
    public: Any

    def public_key(self) -> Any:
        return self.public

    def _verified(self, signature: bytes, *signed: object) -> bytes:
        try:
            self.public.verify(signature, *signed)
        except InvalidSignature:
            raise WatzError(
                f"The token {self.hsm.token!r} holds another key as {self.name} than the fleet's. "
                "Restore the token from its backup."
            ) from None
        return signature


@ec.EllipticCurvePrivateKey.register
class _CurveSigner(_Signer):
    def sign(self, data: bytes, algorithm: ec.ECDSA) -> bytes:
        signature = encode_ecdsa_signature(self.hsm.sign(self.name, sha256(data), Mechanism.ECDSA))
        return self._verified(signature, data, algorithm)


@rsa.RSAPrivateKey.register
class _RsaSigner(_Signer):
    def sign(self, data: bytes, padding: object, algorithm: hashes.SHA256) -> bytes:
        signature = self.hsm.sign(self.name, data, Mechanism.SHA256_RSA_PKCS)
        return self._verified(signature, data, padding, algorithm)
