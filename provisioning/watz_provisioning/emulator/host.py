"""The host port: the board's runtime in an ordinary process, with keys that protect nothing."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec

from watz_provisioning.emulator.direct_launch import Documents, Release, sign_launch, sign_release
from watz_sdk.compiler import HOST_TARGET
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.keys import PrivateKey, device_id, new_key, point_of
from watz_sdk.formats.manifest import Manifest
from watz_sdk.paths import built
from watz_sdk.private_files import write_private

PROGRAM = "host/bin/watzctl"
# With AddressSanitizer and UBSan; `make test-setup` builds it.
SANITIZED_PROGRAM = "linux-tests/bin/watzctl"


class HostDevice:
    """A folder that plays a board and its fleet. Named apps keep their volumes in it."""

    def __init__(self, folder: Path, program: str = PROGRAM) -> None:
        self.folder = folder.absolute()
        self.program = program
        self.volumes = self.folder / "state/volumes"
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        root, self.release_key, self.verifier_key, device = map(
            self._key, ("root", "release", "verifier", "device")
        )
        self.public_key = point_of(device)
        self.id = device_id(self.public_key)
        points = [point_of(self.release_key)], [point_of(self.verifier_key)]
        self.key_list = KeyList(1, *points, [point_of(new_key())]).sign(root)
        if not (self.folder / "fleet-root").exists():
            write_private(self.folder / "fleet-root", point_of(root))

    def release(self, wasm: bytes, manifest: Manifest, *, quick: bool = False) -> Release:
        return sign_release(self, wasm, manifest, HOST_TARGET, quick=quick)

    def documents(
        self,
        release: Release,
        arguments: Sequence[bytes] = (),
        environment: Sequence[bytes] = (),
        app: str | None = None,
        volume_generation: int = 0,
    ) -> Documents:
        """Without `app`, the volume is a throw-away one."""
        return sign_launch(self, release, self.id, arguments, environment, app, volume_generation)

    def hand_over(
        self, documents: Documents, settings: Mapping[str, object] | None = None
    ) -> list[str]:
        """Return the command that runs the documents. `settings` are those of watz.conf."""
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=self.folder))
        values = {"state": self.folder / "state", "app_user": os.geteuid(), **(settings or {})}
        files = {
            "watz.conf": "".join(f"{key} = {value}\n" for key, value in values.items()).encode(),
            "keys": documents.key_list,
            "launch": documents.launch,
            "bundle": documents.bundle,
        }
        for name, content in files.items():
            (folder / name).write_bytes(content)
        config, *paths = (str(folder / name) for name in files)
        program = ["env", f"WATZ_HOST_DEVICE={self.folder}", str(built(self.program))]
        return [*program, "--config", config, "run", *paths]

    def _key(self, name: str) -> PrivateKey:
        path = self.folder / f"{name}.key"
        if not path.exists():
            write_private(path, new_key().private_numbers().private_value.to_bytes(32))
        return ec.derive_private_key(int.from_bytes(path.read_bytes()), ec.SECP256R1())


@contextmanager
def temporary_device() -> Iterator[HostDevice]:
    with tempfile.TemporaryDirectory(prefix="watz-run-") as folder:
        yield HostDevice(Path(folder))
