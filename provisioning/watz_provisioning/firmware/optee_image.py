"""A built OP-TEE, whose constants can be read and filled in by name."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from watz_sdk.errors import WatzError

WATZ_TA = "ts_bin_7a3f1c529b0e4d67a15c3e82d46b9017"

# As pta/platform.c measures the running core.
_MEASURED_SPANS = (
    ("__text_start", "__text_data_start"),
    ("__text_data_end", "__text_end"),
    ("__rodata_start", "__rodata_end"),
)


@dataclass(frozen=True)
class Measurements:
    """What a board that runs this image will report."""

    version: int
    optee_hash: str
    ta_hash: str


class OpteeImage:
    def __init__(self, build_folder: Path) -> None:
        """The folder is OP-TEE's own output, or one to which its images were copied."""
        core = build_folder / "core" if (build_folder / "core").is_dir() else build_folder
        self.header = (core / "tee-header_v2.bin").read_bytes()
        self.body = bytearray((core / "tee-pager_v2.bin").read_bytes())
        self._symbols = _read_symbols(core / "tee.elf")

    def span_of(self, symbol: str) -> slice:
        """Where a constant lies in `body`."""
        if symbol not in self._symbols:
            raise WatzError(f"This OP-TEE has no {symbol}. Build it with the WATZ settings.")
        address, size = self._symbols[symbol]
        start = address - self._symbols["__text_start"][0]
        return slice(start, start + size)

    def read(self, symbol: str) -> bytes:
        return bytes(self.body[self.span_of(symbol)])

    def fill(self, symbol: str, value: bytes) -> None:
        span = self.span_of(symbol)
        if len(value) != span.stop - span.start:
            raise WatzError(f"OP-TEE's {symbol} has no room for exactly {len(value)} bytes.")
        self.body[span] = value

    def measure(self) -> Measurements:
        core = hashlib.sha256()
        for start, end in _MEASURED_SPANS:
            core.update(self.body[self.span_of(start).start : self.span_of(end).start])
        return Measurements(
            int.from_bytes(self.read("watz_firmware_version"), "little"),
            core.hexdigest(),
            hashlib.sha256(self.read(WATZ_TA)).hexdigest(),
        )


def _read_symbols(elf: Path) -> dict[str, tuple[int, int]]:
    with elf.open("rb") as file:
        if file.read(4) != b"\x7fELF":
            raise WatzError(f"{elf} is not an ELF file. Copy it from the build again.")
        return {
            symbol.name: (symbol["st_value"], symbol["st_size"])
            for section in ELFFile(file).iter_sections()
            if isinstance(section, SymbolTableSection)
            for symbol in section.iter_symbols()
        }
