"""An app's watz.toml, and the part of it that travels inside the .wasm file."""

import difflib
import glob
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from watz_sdk.addresses import check_address
from watz_sdk.errors import WatzError
from watz_sdk.formats import cbor
from watz_sdk.formats.fields import KIB, check_name
from watz_sdk.formats.manifest import Health, Manifest
from watz_sdk.formats.refusal import Refusal
from watz_sdk.paths import BUILD_ROOT
from watz_sdk.sizes import parse_size
from watz_sdk.wasm import custom_sections, encode_custom_section

FILE_NAME = "watz.toml"
SECTION_NAME = "watz.settings"
# Stands, in a path, for the folder where `make setup` puts what it fetched and made.
_BUILD_PREFIX = "$WATZ_BUILD/"
_DEFAULT_STACK = 256 * KIB
# Both must fit a launch record, which holds 256 of each and 32 KiB in all.
_MOST_STRINGS = 256
_MOST_STRING_BYTES = 30 * KIB

_EXAMPLES = {
    "name": '"my-app"',
    "sources": '["main.c", "src/*.c"]',
    "include": '["include"]',
    "flags": '["-DNDEBUG"]',
    "stack": '"256KiB"',
    "memory": '"16MiB"',
    "secrets": '["default"]',
    "verifiers": '["verifier.example.com:8443"]',
    "storage": '"64MiB"',
    "cpu": "50",
    "connect": '["tcp://example.com:443"]',
    "listen": '["tcp://0.0.0.0:8443"]',
    "streams": '["sensor"]',
    "confidential": "true",
    "health": "{ period = 10, interval = 5, timeout = 120 }",
    "arguments": '["--verbose"]',
    "environment": '{ MODE = "fast" }',
}


@dataclass(frozen=True)
class AppSettings:
    manifest: Manifest = field(default_factory=Manifest)
    arguments: tuple[str, ...] = ()
    environment: tuple[str, ...] = ()  # each "NAME=value"

    def __post_init__(self) -> None:
        strings = (*self.arguments, *self.environment)
        if max(len(self.arguments), len(self.environment)) > _MOST_STRINGS:
            raise WatzError(f"The limit is {_MOST_STRINGS} arguments, and as many variables.")
        if sum(len(string.encode()) for string in strings) > _MOST_STRING_BYTES:
            raise WatzError("The arguments and environment are over the limit of 30 KiB.")
        if any("\0" in string for string in strings):
            raise WatzError("An argument or variable cannot contain NUL.")
        if any(variable.find("=") < 1 for variable in self.environment):
            raise WatzError("A variable must be NAME=value.")


@dataclass(frozen=True)
class Project:
    directory: Path
    name: str
    sources: tuple[Path, ...]
    include: tuple[Path, ...]
    flags: tuple[str, ...]
    stack: int
    settings: AppSettings


def settings_section(settings: AppSettings) -> bytes:
    """Return the custom section that `embedded_settings` reads."""
    content = cbor.message(settings.manifest.encode(), settings.arguments, settings.environment)
    return encode_custom_section(SECTION_NAME, content)


def embedded_settings(wasm: bytes) -> AppSettings:
    """Return the settings that a module was built with, or the defaults if it has none."""
    found = custom_sections(wasm, SECTION_NAME)
    if not found:
        return AppSettings()
    with _about(f"The module's {SECTION_NAME} section is damaged; build it again"):
        if len(found) > 1:
            raise WatzError("There is more than one.")
        reader = cbor.Reader.message(found[0], 3)
        manifest = Manifest.decode(reader.blob())
        arguments = reader.items(reader.text, _MOST_STRINGS)
        environment = reader.items(reader.text, _MOST_STRINGS)
        reader.end()
        return AppSettings(manifest, arguments, environment)


def load_project(directory: Path) -> Project:
    path = directory / FILE_NAME
    if not directory.is_dir():
        raise WatzError(f"{directory} is not a folder. Give the folder that holds {FILE_NAME}.")
    if not path.exists():
        raise WatzError(f"There is no {path}. Write one with `name` and `sources`.")
    with _about(str(path)):
        return _read_project(_Table(_parse(path.read_bytes())), directory.resolve())


def _parse(data: bytes) -> dict[str, object]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise WatzError("The file is not UTF-8. Save it with that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise WatzError(f"The file is not valid TOML: {error}.") from None


class _Table:
    """The file's values, each checked for its type as it is taken."""

    def __init__(self, values: dict[str, object]) -> None:
        for key in values:
            if key not in _EXAMPLES:
                close = difflib.get_close_matches(key.lower(), _EXAMPLES, 1)
                fix = f"Did you mean `{close[0]}`?" if close else f"Use {', '.join(_EXAMPLES)}."
                raise WatzError(f"The key {key!r} is unknown. {fix}")
        self._values = values

    def text(self, key: str) -> str:
        value = self._values.get(key)
        if not isinstance(value, str):
            raise self._wrong(key, "a string")
        return value

    def texts(self, key: str, default: tuple[str, ...] | None = ()) -> tuple[str, ...]:
        value = self._values.get(key, default)
        if not isinstance(value, list | tuple) or not all(map(_is_plain_text, value)):
            raise self._wrong(key, "a list of strings without NUL")
        return tuple(value)

    def size(self, key: str, default: int) -> int:
        value = self._values.get(key, default)
        if not isinstance(value, str | int) or isinstance(value, bool):
            raise self._wrong(key, "a size")
        with _about(f"`{key}`"):
            return parse_size(str(value))

    def number(self, key: str, default: int) -> int:
        value = self._values.get(key, default)
        if type(value) is not int:
            raise self._wrong(key, "a whole number")
        return value

    def flag(self, key: str) -> bool:
        value = self._values.get(key, False)
        if not isinstance(value, bool):
            raise self._wrong(key, "true or false")
        return value

    def health(self, key: str) -> Health:
        value, names = self._values.get(key, {}), asdict(Health())
        if not isinstance(value, dict) or not value.keys() <= names.keys():
            raise self._wrong(key, f"a table with no other keys than {', '.join(names)}")
        with _about(f"`{key}`"):
            return Health(**value)

    def variables(self, key: str) -> tuple[str, ...]:
        value = self._values.get(key, {})
        if not isinstance(value, dict) or not all(map(_is_plain_text, value.values())):
            raise self._wrong(key, "a table of strings without NUL")
        if any(not name or "=" in name for name in value):
            raise self._wrong(key, "a table whose names are not empty and have no '='")
        return tuple(f"{name}={text}" for name, text in value.items())

    def _wrong(self, key: str, kind: str) -> WatzError:
        fault = f"must be {kind}" if key in self._values else "is missing"
        return WatzError(f"`{key}` {fault}. For example: {key} = {_EXAMPLES[key]}")


def _is_plain_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _read_project(table: _Table, directory: Path) -> Project:
    name = table.text("name")
    with _about("`name`"):
        check_name(name, "app name")
    settings = _read_settings(table)
    stack = table.size("stack", min(_DEFAULT_STACK, settings.manifest.memory // 2))
    if stack % 16 or not 0 < stack < settings.manifest.memory:
        raise WatzError("`stack` must be a multiple of 16 bytes, above 0 and below `memory`.")
    return Project(
        directory,
        name,
        _find_sources(table.texts("sources", default=None), directory),
        tuple(_find_include(folder, directory) for folder in table.texts("include")),
        table.texts("flags"),
        stack,
        settings,
    )


def _read_settings(table: _Table) -> AppSettings:
    manifest = Manifest()
    values: dict[str, Any] = {
        "memory": table.size("memory", manifest.memory),
        "secrets": table.texts("secrets", manifest.secrets),
        "storage": table.size("storage", manifest.storage),
        "cpu": table.number("cpu", manifest.cpu),
        "confidential": table.flag("confidential"),
        "health": table.health("health"),
    } | {key: table.texts(key) for key in ("verifiers", "connect", "listen", "streams")}
    # One key at a time, so that a refusal is put down to the right one.
    for key, value in values.items():
        with _about(f"`{key}`"):
            manifest = replace(manifest, **{key: value})
            if not manifest.memory:
                raise WatzError("A C app needs at least 64KiB.")
            if key in ("connect", "listen"):
                for address in value:
                    check_address(address, listens=key == "listen")
    return AppSettings(manifest, table.texts("arguments"), table.variables("environment"))


def _find_sources(patterns: tuple[str, ...], directory: Path) -> tuple[Path, ...]:
    if not patterns:
        raise WatzError(f"`sources` is empty. For example: sources = {_EXAMPLES['sources']}")
    sources: list[Path] = []
    for pattern in patterns:
        root, relative = _split_root(pattern, directory)
        # Path.glob takes no absolute pattern.
        names = glob.glob(relative, root_dir=root, recursive=True)  # noqa: PTH207
        # The order of the files decides the module's bytes.
        found = [path for name in sorted(names) if (path := _join(root, name)).is_file()]
        if not found:
            raise WatzError(f"`sources`: no file matches {pattern!r}. {_path_advice(root)}")
        for path in found:
            if path.suffix != ".c":
                raise WatzError(f"`sources`: {path.name} is not a .c file. List only C sources.")
        sources += found
    return tuple(dict.fromkeys(sources))


def _find_include(folder: str, directory: Path) -> Path:
    root, relative = _split_root(folder, directory)
    path = _join(root, relative)
    if not path.is_dir():
        raise WatzError(f"`include`: {folder!r} is not a folder. {_path_advice(root)}")
    return path


def _split_root(path: str, directory: Path) -> tuple[Path, str]:
    if path.startswith(_BUILD_PREFIX):
        return BUILD_ROOT, path.removeprefix(_BUILD_PREFIX)
    return directory, path


def _join(root: Path, relative: str) -> Path:
    return Path(os.path.normpath(root / relative))


def _path_advice(root: Path) -> str:
    if root == BUILD_ROOT:
        return "Run `make setup`."
    return f"Paths start at the folder of {FILE_NAME}, and use '/'."


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise WatzError(f"{subject}: {refusal.detail or refusal.code.meaning}") from None
    except WatzError as error:
        raise WatzError(f"{subject}: {error}") from None
