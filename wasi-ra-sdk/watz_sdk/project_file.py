"""Reads a watz.toml's values, and puts each mistake down to its key and line."""

import difflib
import json
import re
import tomllib
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from watz_sdk.errors import WatzError
from watz_sdk.formats.refusal import Refusal
from watz_sdk.paths import SDK_ROOT
from watz_sdk.sizes import parse_size

# The keys, and the examples in messages, come from here.
SCHEMA = SDK_ROOT / "watz.schema.json"
_SIZE_LIMIT = 1 << 20


class Table:
    """Each value is checked for its type as it is taken."""

    def __init__(
        self, path: Path, text: str, values: dict[str, Any], schema: Any, name: str | None = None
    ) -> None:
        self._path, self._text, self._values, self._name = path, text, values, name
        self._schema: dict[str, Any] = schema["properties"]

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.stat().st_size > _SIZE_LIMIT:
            raise WatzError(f"{path}: The file is over the limit of 1 MiB.")
        try:
            text = path.read_bytes().decode("utf-8-sig")
            values = tomllib.loads(text)
        except UnicodeDecodeError:
            raise WatzError(f"{path}: The file is not UTF-8. Save it with that encoding.") from None
        except (ValueError, RecursionError) as error:
            raise _syntax_error(path, text, str(error)) from None
        table = cls(path, text, values, json.loads(SCHEMA.read_bytes()))
        table._refuse_unknown_keys()
        return table

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def table(self, key: str) -> "Table":
        values = self._values.get(key, {})
        if not isinstance(values, dict):
            raise self._wrong(key, "a table")
        table = Table(self._path, self._text, values, self._schema[key], key)
        table._refuse_unknown_keys(self._schema)
        return table

    def text(self, key: str) -> str:
        value = self._values.get(key)
        if not _is_plain_text(value):
            raise self._wrong(key, "a string")
        return str(value)

    def choice(self, key: str, choices: Sequence[str]) -> str:
        """The first is the default."""
        value = self._values.get(key, choices[0])
        if value not in choices:
            raise self._wrong(key, f"one of {', '.join(choices)}")
        return str(value)

    def texts(self, key: str, default: tuple[str, ...] | None = ()) -> tuple[str, ...]:
        value = self._values.get(key, default)
        if not isinstance(value, list | tuple) or not all(map(_is_plain_text, value)):
            raise self._wrong(key, "a list of strings without NUL")
        return tuple(value)

    def size(self, key: str, default: int) -> int:
        value = self._values.get(key, default)
        if not isinstance(value, str | int) or isinstance(value, bool):
            raise self._wrong(key, "a size")
        with self.about(key):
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

    def variables(self, key: str) -> tuple[str, ...]:
        value = self._values.get(key, {})
        if not isinstance(value, dict) or not all(map(_is_plain_text, value.values())):
            raise self._wrong(key, "a table of strings without NUL")
        if any(not name or "=" in name for name in value):
            raise self._wrong(key, "a table whose names are not empty and have no '='")
        strays = [name for name in value if name in self._schema]
        if strays and re.search(rf"^[ \t]*\[[ \t]*{key}", self._text, re.MULTILINE):
            raise self._misplaced(strays[0], key)
        return tuple(f"{name}={text}" for name, text in value.items())

    @contextmanager
    def about(self, key: str) -> Iterator[None]:
        """Whatever fails inside is this key's fault."""
        try:
            yield
        except WatzError as error:
            cause = (error.detail or error.code.meaning) if isinstance(error, Refusal) else error
            raise self._mistake(key, f"`{self._full(key)}`: {cause}") from None

    def _refuse_unknown_keys(self, outer_keys: Container[str] = ()) -> None:
        for key in self._values:
            if key in self._schema:
                continue
            if self._name and key in outer_keys:
                raise self._misplaced(key, self._name)
            close = difflib.get_close_matches(key.lower()[:80], self._schema, 1)
            fix = f"Did you mean `{close[0]}`?" if close else f"Use {', '.join(self._schema)}."
            raise self._mistake(key, f"The key {self._full(key)[:80]!r} is unknown. {fix}")

    def _misplaced(self, key: str, table: str) -> WatzError:
        """In TOML, every line after a table's heading belongs to that table."""
        fault = f"`{key}` is inside [{table}]. Move it above the first line that starts with '['."
        return WatzError(f"{_place(self._path, _line_of(self._text, table, key))}: {fault}")

    def _wrong(self, key: str, kind: str) -> WatzError:
        fault = f"must be {kind}" if key in self._values else "is missing"
        example = _as_toml(self._schema[key]["examples"][0])
        return self._mistake(key, f"`{self._full(key)}` {fault}. For example: {key} = {example}")

    def _mistake(self, key: str, fault: str) -> WatzError:
        return WatzError(f"{_place(self._path, _line_of(self._text, self._name, key))}: {fault}")

    def _full(self, key: str) -> str:
        return f"{self._name}.{key}" if self._name else key


def _line_of(text: str, table: str | None, key: str) -> int | None:
    """tomllib keeps no positions, so mark each such word with its line and parse again."""
    word = re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-])")
    lines = enumerate(text.split("\n"), 1)
    marked = "\n".join(word.sub(rf"\g<0>-line-{number}", line) for number, line in lines)
    try:
        values = tomllib.loads(marked)
    except ValueError:  # the word is also a value, such as `true`
        return None
    names = values.get(table, {}) if table else values
    found = (re.fullmatch(rf"{re.escape(key)}-line-([0-9]+)", name) for name in names)
    return min((int(match[1]) for match in found if match), default=None)


def _syntax_error(path: Path, text: str, cause: str) -> WatzError:
    lines, position = text.split("\n"), re.search(r" \(at line ([0-9]+), column [0-9]+\)", cause)
    number = int(position[1]) if position else None
    line = lines[number - 1] if number else ""
    key = re.match(r"\s*([\w-]{1,80})\s*[=:]", line, re.ASCII)
    if "overwrite" in cause or "twice" in cause:
        fix = "Give each key once."
    elif hidden := [c for c in line.removesuffix("\r") if c != "\t" and not c.isprintable()]:
        fix = f"Replace the invisible character U+{ord(hidden[0]):04X} with a space or a line end."
    elif "\\" in line:
        fix = "Write paths with '/', or put the text in single quotes."
    elif number:
        fix = 'Write key = "text", with straight quotes, or key = ["one", "two"].'
    else:
        fix = "Close each quote and bracket."
    about = f"`{key[1]}`" if key else "The file"
    cause = cause.replace(position[0], "") if position else cause
    return WatzError(f"{_place(path, number)}: {about} is not valid TOML: {cause}. {fix}")


def _place(path: Path, line: int | None) -> str:
    return f"{path}:{line}" if line else str(path)


def _as_toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {json.dumps(item)}' for key, item in value.items())} }}"
    return json.dumps(value)


def _is_plain_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value
