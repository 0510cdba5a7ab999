"""Reads the sections and imports of a WebAssembly module. The compiler validates the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from watz_sdk.errors import WatzError

SIZE_LIMIT = 64 << 20
HEADER = b"\0asm\1\0\0\0"
# Far above what a toolchain makes; they keep a hostile module from costing minutes here.
_MOST_SECTIONS = 10_000
_MOST_ITEMS = 100_000
_MOST_TYPE_BYTES = 1 << 20
_PAGE_SIZE = 65536

_CUSTOM, _TYPE, _IMPORT, _MEMORY, _EXPORT = 0, 1, 2, 5, 7
_VALUE_TYPES = {
    0x7F: "i32",
    0x7E: "i64",
    0x7D: "f32",
    0x7C: "f64",
    0x7B: "v128",
    0x70: "funcref",
    0x6F: "externref",
}
_OTHER_IMPORTS = {1: "an imported table", 2: "an imported memory", 3: "an imported global"}
_MEMORY_IMPORT, _IS_SHARED = 2, 2
_GC = "garbage collection (GC) or typed function references"


@dataclass(frozen=True)
class Signature:
    parameters: tuple[str, ...]
    results: tuple[str, ...]

    def __str__(self) -> str:
        return f"({', '.join(self.parameters)}) -> ({', '.join(self.results)})"


@dataclass(frozen=True)
class Import:
    module: str
    name: str
    signature: Signature


def read_module(path: Path) -> bytes:
    """Read no more of a file than it takes to see that it is over the limit."""
    with path.open("rb") as file:
        return file.read(SIZE_LIMIT + 1)


def sections(wasm: bytes) -> Iterator[tuple[int, memoryview]]:
    """Yield the id and the content of each section."""
    if len(wasm) > SIZE_LIMIT:
        raise WatzError("The module is over the limit of 64 MiB.")
    if wasm.startswith(b"\0aot"):
        raise WatzError(
            "The input is already AOT code, which cannot be checked. Give the .wasm file."
        )
    if not wasm.startswith(HEADER[:4]):
        raise WatzError("The input is not a WebAssembly module. Give a .wasm file.")
    reader = _Reader(memoryview(wasm))
    if reader.take(len(HEADER)) != HEADER:
        raise _unsupported("the component model or another binary version")
    count = 0
    while reader.rest:
        count += 1
        if count > _MOST_SECTIONS:
            raise WatzError(f"The module is over the limit of {_MOST_SECTIONS} sections.")
        yield reader.byte(), reader.take(reader.number())


def custom_sections(wasm: bytes, name: str) -> list[bytes]:
    readers = (_Reader(content) for kind, content in sections(wasm) if kind == _CUSTOM)
    return [bytes(reader.rest) for reader in readers if reader.name() == name]


def encode_custom_section(name: str, content: bytes) -> bytes:
    """Return a section that can be appended to a module."""
    return bytes([_CUSTOM]) + _sized(_sized(name.encode()) + content)


def imports(wasm: bytes) -> list[Import]:
    """Return the imported functions. A board provides nothing else, so other kinds are errors."""
    tables: dict[int, _Reader] = {}
    for kind, content in sections(wasm):
        if kind in (_TYPE, _IMPORT):
            if kind in tables:
                raise _invalid("a section is repeated")
            tables[kind] = _Reader(content)
    types = tables.get(_TYPE, _Reader(memoryview(b"\0")))
    if len(types.rest) > _MOST_TYPE_BYTES:
        raise WatzError("The module's types are over the limit of 1 MiB.")
    signatures = [_read_signature(types) for _ in types.items("types")]
    entries = tables.get(_IMPORT, _Reader(memoryview(b"\0")))
    return [_read_import(entries, signatures) for _ in entries.items("imports")]


def exported_functions(wasm: bytes) -> Iterator[str]:
    for kind, content in sections(wasm):
        if kind == _EXPORT:
            reader = _Reader(content)
            for _ in reader.items("exports"):
                name, is_function, _index = reader.name(), reader.byte() == 0, reader.number()
                if is_function:
                    yield name


def initial_memory(wasm: bytes) -> int:
    """Return the bytes of memory that the module starts with."""
    for kind, content in sections(wasm):
        if kind == _MEMORY and (reader := _Reader(content)).number():
            reader.byte()  # The flags, which the compiler judges.
            return reader.number() * _PAGE_SIZE
    return 0


class _Reader:
    def __init__(self, data: memoryview) -> None:
        self.rest = data

    def take(self, size: int) -> memoryview:
        if size > len(self.rest):
            raise _invalid("it is cut short")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def byte(self) -> int:
        return self.take(1)[0]

    def number(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self.byte()
            value |= (byte & 0x7F) << shift
            if byte < 0x80 and value < 1 << 32:
                return value
        raise _invalid("a number is over 32 bits")

    def name(self) -> str:
        try:
            return str(self.take(self.number()), "utf-8")
        except UnicodeDecodeError:
            raise _invalid("a name is not UTF-8") from None

    def items(self, what: str, most: int = _MOST_ITEMS) -> range:
        count = self.number()
        if count > most:
            raise WatzError(f"The module is over the limit of {most} {what}.")
        return range(count)


def _read_signature(reader: _Reader) -> Signature:
    form = reader.byte()
    if form in (0x4E, 0x4F, 0x50, 0x5E, 0x5F):
        raise _unsupported(_GC)
    if form != 0x60:
        raise _invalid("a type has an unknown form")
    return Signature(_read_value_types(reader), _read_value_types(reader))


def _read_value_types(reader: _Reader) -> tuple[str, ...]:
    codes = reader.take(len(reader.items("parameters or results in a function type", 1000)))
    try:
        return tuple(map(_VALUE_TYPES.__getitem__, codes))
    except KeyError as unknown:
        if unknown.args[0] in (0x69, 0x74):
            raise _unsupported("exceptions") from None
        if 0x63 <= unknown.args[0] <= 0x73:
            raise _unsupported(_GC) from None
        raise _invalid("a value type is unknown") from None


def _read_import(reader: _Reader, signatures: list[Signature]) -> Import:
    module, name, kind = reader.name(), reader.name(), reader.byte()
    if kind == _MEMORY_IMPORT and reader.byte() & _IS_SHARED:
        raise _unsupported("threads (it imports a shared memory)")
    if kind in _OTHER_IMPORTS:
        raise _unsupported(f"{_OTHER_IMPORTS[kind]}, {quoted_name(module, name)}")
    if kind == 4:
        raise _unsupported("exceptions")
    if kind != 0:
        raise _invalid("an import has an unknown kind")
    index = reader.number()
    if index >= len(signatures):
        raise _invalid("an import has an unknown type")
    return Import(module, name, signatures[index])


def quoted_name(module: str, name: str) -> str:
    """Name an import in a message; the module chose the text, so it is cut and escaped."""
    return repr(f"{module[:64]}.{name[:64]}")


def _sized(data: bytes) -> bytes:
    size, prefix = len(data), bytearray()
    while size >= 0x80:
        prefix.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*prefix, size]) + data


def _invalid(cause: str) -> WatzError:
    return WatzError(f"The module is not valid WebAssembly: {cause}.")


def _unsupported(feature: str) -> WatzError:
    return WatzError(
        f"The module uses {feature}, which the board's runtime does not support. "
        "Build it without that feature."
    )
