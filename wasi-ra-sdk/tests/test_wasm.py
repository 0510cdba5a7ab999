import contextlib
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from watz_sdk import wasm
from watz_sdk.abi import check_imports
from watz_sdk.errors import WatzError

quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)
SAMPLE = subprocess.check_output(
    ["wat2wasm", "--output=-", "-"],
    input=b"""(module (import "a" "f" (func (param i32 f64) (result i64)))
        (import "b" "g" (func)) (memory 3 9))""",
)


def test_imports_and_memory_are_read():
    assert wasm.imports(SAMPLE) == [
        wasm.Import("a", "f", wasm.Signature(("i32", "f64"), ("i64",))),
        wasm.Import("b", "g", wasm.Signature((), ())),
    ]
    assert wasm.initial_memory(SAMPLE) == 3 * 65536
    assert (wasm.imports(wasm.HEADER), wasm.initial_memory(wasm.HEADER)) == ([], 0)


@quick
@given(st.text(), st.binary(), st.integers(1, 400))
def test_custom_section_round_trips(name, content, repeats):
    module = SAMPLE + wasm.encode_custom_section(name, content * repeats)
    assert wasm.custom_sections(module, name) == [content * repeats]
    assert wasm.custom_sections(module, name + "x") == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"\1\xff\xff\xff\xff\x7f", "over 32 bits"),
        (b"\1\5\xff\xff\xff\xff\x0f", "limit of 100000 types"),
        (b"\1\x81\x80\x40" + bytes((1 << 20) + 1), "limit of 1 MiB"),
        (b"\1\1\0\1\1\0", "repeated"),
        (b"\2\7\1\1\xff\1f\0\0", "not UTF-8"),
        (b"\2\7\1\1a\1f\0\0", "unknown type"),
        (b"\2\7\1\1a\1f\x09\0", "unknown kind"),
        (b"\0\1\0" * 10_001, "limit of 10000 sections"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_defect_is_named(body, cause):
    with pytest.raises(WatzError, match=cause):
        wasm.imports(wasm.HEADER + body)


def test_import_names_cannot_control_the_terminal():
    module = wasm.HEADER + b"\1\4\1\x60\0\0" + b"\2\x08\1\1\x1b\2\n!\0\0"
    with pytest.raises(WatzError) as refusal:
        check_imports(module)
    assert str(refusal.value).isprintable()


@quick
@given(st.integers(0, len(SAMPLE)), st.integers(0, 8), st.binary(max_size=8))
def test_damage_raises_only_our_error(at, removed, inserted):
    damaged = SAMPLE[:at] + inserted + SAMPLE[at + removed :]
    with contextlib.suppress(WatzError):
        assert len(wasm.imports(damaged)) <= len(damaged) // 4
    with contextlib.suppress(WatzError):
        assert wasm.initial_memory(damaged) % 65536 == 0
