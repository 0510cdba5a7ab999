import contextlib
import json
import re
import tomllib

import jsonschema_rs
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from watz_sdk.errors import WatzError
from watz_sdk.formats.manifest import Manifest
from watz_sdk.paths import SDK_ROOT
from watz_sdk.project import (
    LANGUAGES,
    SECTION_NAME,
    AppSettings,
    embedded_settings,
    load_project,
    settings_section,
)
from watz_sdk.project_file import SCHEMA
from watz_sdk.wasm import HEADER, custom_sections, encode_custom_section

quick = settings(derandomize=True, deadline=None, database=None)
SCHEMA_VALUE = json.loads(SCHEMA.read_text())
VALIDATOR = jsonschema_rs.validator_for(SCHEMA_VALUE)
LEAST = 'name = "app"\nsources = ["main.c"]\n'
FULL = (
    LEAST
    + """memory = "2MiB"
secrets = ["default", "key"]
verifiers = ["example.com:8443"]
storage = "1GiB"
cpu = 25
connect = ["tcp://example.com:443", "udp://[::1]:53"]
listen = ["tcp://0.0.0.0:8443"]
streams = ["sensor"]
arguments = ["é", ""]

[environment]
MODE = "a=b"
"""
)
SETTINGS = AppSettings(
    Manifest(
        2 << 20,
        ("default", "key"),
        ("example.com:8443",),
        1 << 30,
        25,
        ("tcp://example.com:443", "udp://[::1]:53"),
        ("tcp://0.0.0.0:8443",),
        ("sensor",),
    ),
    ("é", ""),
    ("MODE=a=b",),
)


@pytest.fixture
def load(tmp_path):
    (tmp_path / "main.c").touch()

    def load(content: str | bytes):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / "watz.toml").write_bytes(data)
        return load_project(tmp_path)

    return load


def test_settings_are_read_and_have_defaults(load):
    assert load(FULL).settings == SETTINGS
    assert load(LEAST).settings == AppSettings(Manifest(), (), ())


def test_file_from_a_windows_editor_is_read(load):
    assert load(FULL.replace("\n", "\r\n").encode("utf-8-sig")).settings == SETTINGS


def test_patterns_give_sorted_sources_once_each(load, tmp_path):
    for name in ("z.c", "b.c"):
        (tmp_path / name).touch()
    project = load('name = "app"\nsources = ["main.c", "*.c"]')
    assert [source.name for source in project.sources] == ["main.c", "b.c", "z.c"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LEAST + "memroy = 1", "'memroy' is unknown. Did you mean `memory`"),
        (LEAST + "[xyz]", "'xyz' is unknown. Use name, language"),
        ('sources = ["main.c"]', '`name` is missing. For example: name = "'),
        ('name = "My App"', "`name`: 'My App' is not a valid app name"),
        ('name = "app"', "`sources` is missing"),
        ('name = "app"\nsources = []', "`sources`: It is empty"),
        ('name = "app"\nsources = "main.c"', "`sources` must be a list"),
        ('name = "app"\nsources = ["gone.c"]', "no file matches 'gone.c'"),
        ('name = "app"\nsources = ["*"]', "watz.toml is not a .c file"),
        ('name = "app"\nsources = ["$WATZ_BUILD/gone.c"]', "Run `make setup`"),
        (LEAST + 'include = ["main.c"]', "`include`: 'main.c' is not a folder"),
        (LEAST + "flags = [1]", "`flags` must be a list"),
        (LEAST + 'flags = ["\\u0000"]', "`flags` must be .* without NUL"),
        (LEAST + "memory = true", "`memory` must be a size"),
        (LEAST + 'memory = "16MB"', "`memory`: '16MB' is not a size"),
        (LEAST + "memory = 16", "`memory`: .* multiple of 64 KiB"),
        (LEAST + "memory = 0", "`memory`: .* at least 64KiB"),
        (LEAST + 'memory = "1GiB"', "`memory`: .* limit of 512 MiB"),
        (LEAST + 'stack = "16MiB"', "`stack`: It must be .* below `memory`"),
        (LEAST + 'secrets = ["A"]', "`secrets`: 'A' is not a valid secret name"),
        (LEAST + 'verifiers = [""]', "`verifiers`: "),
        (LEAST + 'storage = "5GiB"', "`storage`: .* limited to 4 GiB"),
        (LEAST + "cpu = 0.5", "`cpu` must be a whole number"),
        (LEAST + "cpu = 0", "`cpu`: .* from 1 to 100"),
        (LEAST + 'connect = ["example.com:443"]', "`connect`: An address is tcp://HOST:PORT"),
        (LEAST + 'connect = ["tcp://example.com"]', "`connect`: .* is not an address"),
        (LEAST + 'connect = ["tcp://example.com:65536"]', "`connect`: .* from 1 to 65535"),
        (LEAST + 'connect = ["tcp://[:::]:1"]', "`connect`: .* is not an address"),
        (LEAST + 'listen = ["tcp://localhost:8443"]', "`listen`: .* Listen on an IP address"),
        (LEAST + 'streams = ["/dev/null"]', "`streams`: .* not a valid stream name"),
        (LEAST + 'environment = ["A=b"]', "`environment` must be a table"),
        (LEAST + "environment = {A = 1}", "`environment` must be a table of strings"),
        (LEAST + 'environment = {"A=" = ""}', "`environment` must be .* no '='"),
        (LEAST + f"arguments = {[''] * 257}", "limit is 256 arguments"),
        (LEAST + f"arguments = {['x' * 40_000]}", "limit of 30 KiB"),
        (LEAST + "memory = 16MiB", "`memory` is not valid TOML: .*straight quotes"),
        (LEAST + 'name = "two"\n', "`name` is not valid TOML: .*Give each key once"),
        (LEAST + 'include = ["C:\\x"]', "`include` is not valid TOML: .*paths with '/'"),
        (LEAST + "cpu =\xa05", "`cpu` is not valid TOML: .*invisible character U.00A0"),
        (LEAST + 'language = "c++"', "`language` must be one of c, cpp, rust, go"),
        ('name = "app"\nlanguage = "go"\nstack = 16', "`stack`: It is not used with go"),
        ('name = "app"\nmodule = "gone.wasm"', "`module`: .* Run your own build first"),
        (LEAST + 'confidential = "yes"', "`confidential` must be true or false"),
        (LEAST + "[health]\nperoid = 1", "'health.peroid' is unknown. Did you mean `period`"),
        (LEAST + '[health]\nperiod = "1s"', "`health.period` must be a whole number"),
        (LEAST + "health = {period = 200}", "`health`: .* must exceed its period"),
        (LEAST + "[health]\nconfidential = true", "`confidential` is inside .* Move it above"),
        (LEAST + '[environment]\nmemory = "1MiB"', "`memory` is inside .* Move it above"),
        (LEAST.encode("utf-16"), "not UTF-8. Save it"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_mistake_names_the_file_the_line_the_key_and_the_fix(load, content, message):
    # Each mistake is on the last line, unless it is on none.
    line = "" if re.search("missing|UTF-8", message) else f":{len(content.splitlines())}"
    with pytest.raises(WatzError, match=f"watz.toml{line}: .*{message}"):
        load(content)


def test_line_is_that_of_the_key_and_not_of_the_same_word_elsewhere(load):
    decoys = '# cpu = 0\narguments = ["""\ncpu = 0\n"""]\nenvironment = { cpu = "1" }\n'
    with pytest.raises(WatzError, match=r"watz\.toml:8: `cpu`"):
        load(LEAST + decoys + '"cpu" = 0\nmemory = "1MiB" # cpu\n')


def test_schema_takes_the_templates_and_its_examples(load):
    texts = [FULL, *(path.read_text() for path in SDK_ROOT.glob("templates/*/watz.toml"))]
    assert len(texts) == 5 and all(VALIDATOR.is_valid(tomllib.loads(text)) for text in texts)
    examples = {key: each["examples"][0] for key, each in SCHEMA_VALUE["properties"].items()}
    assert VALIDATOR.is_valid(examples)


def test_schema_has_the_defaults_and_choices_of_the_code(load):
    keys = SCHEMA_VALUE["properties"]
    lines = [f"{key} = {json.dumps(k['default'])}" for key, k in keys.items() if "default" in k]
    lines += [f"health.{key} = {k['default']}" for key, k in keys["health"]["properties"].items()]
    assert load(LEAST + "\n".join(lines)) == load(LEAST)
    assert tuple(keys["language"]["enum"]) == LANGUAGES


scalars = st.booleans() | st.integers(-1, 200) | st.sampled_from(["", "A", "a", "1MiB", "1MB", "c"])


@settings(quick, max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([*SCHEMA_VALUE["properties"], "other", "health.period"]),
    scalars | st.lists(scalars, max_size=2),
)
def test_what_the_schema_refuses_is_refused_with_its_line(load, key, value):
    lines = {"name": '"app"', "sources": '["main.c"]'} | {key: json.dumps(value)}
    text = "".join(f"{name} = {written}\n" for name, written in lines.items())
    if not VALIDATOR.is_valid(tomllib.loads(text)):
        with pytest.raises(WatzError, match=f"watz.toml:{list(lines).index(key) + 1}: .*{key}"):
            load(text)


def test_missing_project_is_explained(tmp_path):
    with pytest.raises(WatzError, match=r"There is no .*watz\.toml"):
        load_project(tmp_path)
    with pytest.raises(WatzError, match="is not a folder"):
        load_project(tmp_path / "gone")


def test_module_without_settings_gets_the_defaults():
    assert embedded_settings(HEADER) == AppSettings(Manifest(), (), ())


def test_two_settings_sections_are_refused():
    with pytest.raises(WatzError, match="more than one"):
        embedded_settings(HEADER + settings_section(SETTINGS) * 2)


strings = st.lists(st.text(st.characters(min_codepoint=1, codec="utf-8")), max_size=5)


@quick
@given(st.integers(0, 8192), strings, strings)
def test_settings_round_trip(pages, arguments, values):
    environment = tuple(f"NAME={value}" for value in values)
    wanted = AppSettings(Manifest(pages * 65536), tuple(arguments), environment)
    assert embedded_settings(HEADER + settings_section(wanted)) == wanted


@quick
@given(st.integers(0, 100), st.integers(0, 3), st.binary(max_size=4))
def test_damaged_settings_are_refused_or_read_exactly(at, removed, inserted):
    (content,) = custom_sections(HEADER + settings_section(SETTINGS), SECTION_NAME)
    section = encode_custom_section(SECTION_NAME, content[:at] + inserted + content[at + removed :])
    with contextlib.suppress(WatzError):
        assert settings_section(embedded_settings(HEADER + section)) == section
