"""An app's watz.toml, and the part of it that travels inside the .wasm file."""

import glob
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from watz_sdk.addresses import check_address
from watz_sdk.errors import WatzError
from watz_sdk.formats import cbor
from watz_sdk.formats.fields import KIB, check_name
from watz_sdk.formats.manifest import Health, Manifest
from watz_sdk.paths import BUILD_ROOT
from watz_sdk.project_file import Table
from watz_sdk.wasm import custom_sections, encode_custom_section

FILE_NAME = "watz.toml"
SECTION_NAME = "watz.settings"
# Stands, in a path, for the folder where `make setup` puts what it fetched and made.
_BUILD_PREFIX = "$WATZ_BUILD/"
_DEFAULT_STACK = 256 * KIB
# Both must fit a launch record, which holds 256 of each and 32 KiB in all.
_MOST_STRINGS = 256
_MOST_STRING_BYTES = 30 * KIB

LANGUAGES = ("c", "cpp", "rust", "go")
_SUFFIXES = {"c": (".c",), "cpp": (".cpp", ".cc", ".cxx", ".c")}
_BUILD_KEYS = ("language", "sources", "include", "flags", "stack")
# Cargo and Go find their own files, and Go's stacks grow.
_UNUSED_KEYS = {"rust": ("sources", "include"), "go": ("sources", "include", "stack")}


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
    language: str
    module: Path | None  # from the user's own build; nothing is compiled then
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
    try:
        if len(found) > 1:
            raise WatzError("There is more than one.")
        reader = cbor.Reader.message(found[0], 3)
        manifest = Manifest.decode(reader.blob())
        arguments = reader.items(reader.text, _MOST_STRINGS)
        environment = reader.items(reader.text, _MOST_STRINGS)
        reader.end()
        return AppSettings(manifest, arguments, environment)
    except WatzError as error:
        raise WatzError(
            f"The module's {SECTION_NAME} section is damaged; build it again: {error}"
        ) from None


def load_project(directory: Path) -> Project:
    path = directory / FILE_NAME
    if not directory.is_dir():
        raise WatzError(f"{directory} is not a folder. Give the folder that holds {FILE_NAME}.")
    if not path.exists():
        raise WatzError(f"There is no {path}. `watz new DIR` makes an app that has one.")
    return _read_project(Table.read(path), directory.resolve())


def _read_project(table: Table, directory: Path) -> Project:
    name = table.text("name")
    with table.about("name"):
        check_name(name, "app name")
    language = table.choice("language", LANGUAGES)
    module = _read_module_path(table, directory) if "module" in table else None
    for key in _BUILD_KEYS if module else _UNUSED_KEYS.get(language, ()):
        with table.about(key):
            if key in table:
                raise WatzError(
                    f"It is not used with {'`module`' if module else language}. Remove it."
                )
    settings = _read_settings(table)
    stack = table.size("stack", min(_DEFAULT_STACK, settings.manifest.memory // 2))
    with table.about("stack"):
        if stack % 16 or not 0 < stack < settings.manifest.memory:
            raise WatzError("It must be a multiple of 16 bytes, above 0 and below `memory`.")
    sources: tuple[Path, ...] = ()
    if language in _SUFFIXES and not module:
        patterns = table.texts("sources", default=None)
        with table.about("sources"):
            sources = _find_sources(patterns, directory, _SUFFIXES[language])
    folders = table.texts("include")
    with table.about("include"):
        include = tuple(_find_include(folder, directory) for folder in folders)
    flags = table.texts("flags")
    return Project(directory, name, language, module, sources, include, flags, stack, settings)


def _read_settings(table: Table) -> AppSettings:
    manifest = Manifest()
    values: dict[str, Any] = {
        "memory": table.size("memory", manifest.memory),
        "secrets": table.texts("secrets", manifest.secrets),
        "storage": table.size("storage", manifest.storage),
        "cpu": table.number("cpu", manifest.cpu),
        "confidential": table.flag("confidential"),
        "health": _read_health(table),
    } | {key: table.texts(key) for key in ("verifiers", "connect", "listen", "streams")}
    # One key at a time, so that a refusal is put down to the right one.
    for key, value in values.items():
        with table.about(key):
            manifest = replace(manifest, **{key: value})
            if not manifest.memory:
                raise WatzError("An app needs at least 64KiB.")
            if key in ("connect", "listen"):
                for address in value:
                    check_address(address, listens=key == "listen")
    arguments, environment = table.texts("arguments"), table.variables("environment")
    with table.about("arguments"):
        settings = AppSettings(manifest, arguments)
    with table.about("environment"):
        return replace(settings, environment=environment)


def _read_health(table: Table) -> Health:
    given = table.table("health")
    times = {key: given.number(key, default) for key, default in asdict(Health()).items()}
    with table.about("health"):
        return Health(**times)


def _read_module_path(table: Table, directory: Path) -> Path:
    name = table.text("module")
    path = _join(*_split_root(name, directory))
    with table.about("module"):
        if not path.is_file():
            raise WatzError(f"There is no file {name!r}. Run your own build first.")
    return path


def _find_sources(
    patterns: tuple[str, ...], directory: Path, suffixes: tuple[str, ...]
) -> tuple[Path, ...]:
    if not patterns:
        raise WatzError('It is empty. For example: sources = ["main.c"]')
    sources: list[Path] = []
    for pattern in patterns:
        root, relative = _split_root(pattern, directory)
        # Path.glob takes no absolute pattern.
        names = glob.glob(relative, root_dir=root, recursive=True)  # noqa: PTH207
        # The order of the files decides the module's bytes.
        found = [path for name in sorted(names) if (path := _join(root, name)).is_file()]
        if not found:
            raise WatzError(f"no file matches {pattern!r}. {_path_advice(root)}")
        for path in found:
            if path.suffix not in suffixes:
                raise WatzError(
                    f"{path.name} is not a {' or '.join(suffixes)} file. "
                    "List only such sources, or set `language`."
                )
        sources += found
    return tuple(dict.fromkeys(sources))


def _find_include(folder: str, directory: Path) -> Path:
    root, relative = _split_root(folder, directory)
    path = _join(root, relative)
    if not path.is_dir():
        raise WatzError(f"{folder!r} is not a folder. {_path_advice(root)}")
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
