"""The keys of a confidential release: one for its stored module, and one for its bundles' code."""

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from watz_sdk.formats.bundle import CODE_KEY_SIZE
from watz_sdk.formats.channel import seal, unseal


class ReleaseKey:
    def __init__(self, data_key: bytes) -> None:
        self._module_key = HKDFExpand(SHA256(), 32, b"WATZ1 module").derive(data_key)
        # This one goes to boards.
        self.code_key = HKDFExpand(SHA256(), CODE_KEY_SIZE, b"WATZ1 code").derive(data_key)

    def seal_module(self, wasm: bytes) -> bytes:
        return seal(self._module_key, 0, wasm)

    def open_module(self, sealed: bytes) -> bytes:
        return unseal(self._module_key, 0, sealed)
