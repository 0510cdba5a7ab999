"""A fleet's keys on disk. The verifier is given `online/`, and never `offline/`.

Servers, boards and the gateway have separate TLS authorities, so that nothing the verifier issues
to a board can pass for a server or the gateway.
"""

import secrets
from collections.abc import Callable, Sequence
from pathlib import Path

from watz_provisioning import certificates
from watz_provisioning.key_store import KeyStore, create_key_file, load_key_file, read_key_file
from watz_sdk.errors import WatzError
from watz_sdk.formats.key_folder import fingerprint
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.keys import PrivateKey, key_id, point_of
from watz_sdk.private_files import locked, write_private

# Boards are named by 32 hex digits, so none can take this name.
GATEWAY_NAME = "gateway"


class FleetKeys:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.offline = folder / "offline"
        self.online = folder / "online"
        self.authority_file = self.online / "server-authority.crt"
        self.client_authority_file = self.online / "client-authority.crt"
        self.store = KeyStore(self.offline)
        # Production images refuse a folder that has it.
        self.development_marker = folder / "development"

    @property
    def fleet_root_point(self) -> bytes:
        return read_key_file(self.online / "fleet-root.point")

    @property
    def fleet_root_key(self) -> PrivateKey:
        key = self.store.curve_key("fleet-root")
        if point_of(key) != self.fleet_root_point:
            raise WatzError(f"{self.offline} and {self.online} are not of the same fleet.")
        return key

    @property
    def release_key(self) -> PrivateKey:
        return load_key(self.online / "release.key")

    @property
    def verifier_key(self) -> PrivateKey:
        return load_key(self.online / "verifier.key")

    @property
    def publish_key(self) -> PrivateKey:
        return load_key(self.online / "publish.key")

    @property
    def key_list(self) -> bytes:
        return read_key_file(self.online / "key-list.cose")

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.online)

    def create_missing(self, tls_names: Sequence[str], *, production: bool = False) -> None:
        """Make what is not there yet. `tls_names` are the servers' host names and addresses."""
        with locked(self.folder):
            if not production and not (self.online / "fleet-root.point").exists():
                write_private(self.development_marker, b"")
            self.offline.mkdir(mode=0o700, exist_ok=True)
            self.online.mkdir(mode=0o700, exist_ok=True)
            self._create("fleet-root.point", self._make_root_point)
            self._create("key-list.cose", self._make_key_list)
            self._create("key-encryption.key", lambda: secrets.token_bytes(32))
            self._create_certificates(tls_names)

    def _make_root_point(self) -> bytes:
        self.store.create_missing("fleet-root")
        return point_of(self.store.curve_key("fleet-root"))

    def _make_key_list(self) -> bytes:
        release = point_of(load_or_create_key(self.online / "release.key"))
        verifier = point_of(load_or_create_key(self.online / "verifier.key"))
        publish = point_of(load_or_create_key(self.online / "publish.key"))
        return KeyList(1, (release,), (verifier,), (publish,)).sign(self.fleet_root_key)

    def _create_certificates(self, tls_names: Sequence[str]) -> None:
        def authority(name: str, folder: Path) -> bytes:
            key = load_or_create_key(folder / f"{name}.key")
            return certificates.authority_certificate(key, authority_name(name, key))

        def for_server(key: PrivateKey) -> bytes:
            issuer = (
                read_key_file(self.authority_file),
                load_key(self.offline / "server-authority.key"),
            )
            return certificates.server_certificate(key, tls_names, *issuer)

        def for_gateway(key: PrivateKey) -> bytes:
            issuer = (
                read_key_file(gateway_authority),
                load_key(self.offline / "gateway-authority.key"),
            )
            return certificates.client_certificate(key, GATEWAY_NAME, *issuer)

        gateway_authority = self.online / "gateway-authority.crt"
        self._create("gateway-authority.crt", lambda: authority("gateway-authority", self.offline))
        self._create("gateway-authorities.crt", lambda: read_key_file(gateway_authority))
        self._create("server-authority.crt", lambda: authority("server-authority", self.offline))
        self._create("client-authority.crt", lambda: authority("client-authority", self.online))
        self._create("server-authorities.crt", lambda: read_key_file(self.authority_file))
        self._create("board-authorities.crt", lambda: read_key_file(self.client_authority_file))
        self._certify("https", for_server)
        self._certify("broker", for_server)
        self._certify("gateway", for_gateway)

    def _certify(self, name: str, issue: Callable[[PrivateKey], bytes]) -> None:
        self._create(f"{name}.crt", lambda: issue(load_or_create_key(self.online / f"{name}.key")))

    def _create(self, name: str, make: Callable[[], bytes]) -> None:
        if not (self.online / name).exists():
            write_private(self.online / name, make())


def authority_name(role: str, key: PrivateKey) -> str:
    """Each generation has its own, so that a chain across them is unambiguous."""
    return f"WATZ {role} {key_id(point_of(key)).hex()}"


def load_or_create_key(path: Path) -> PrivateKey:
    create_key_file(path)
    return load_key(path)


def load_key(path: Path) -> PrivateKey:
    key = load_key_file(path)
    if not isinstance(key, PrivateKey):
        raise WatzError(f"{path} is not a P-256 private key in PEM. Restore it from a backup.")
    return key
