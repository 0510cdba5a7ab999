"""The compiler is part of the sandbox: what it refuses, what it makes, and what it can reach."""

import os
import random
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

from watz_sdk.compiler import Limits, compile_module
from watz_sdk.errors import WatzError
from watz_sdk.paths import SOURCE_ROOT, built
from watz_sdk.wasm import HEADER, SIZE_LIMIT


def module(fields: str) -> bytes:
    command = ["wat2wasm", "--enable-all", "--no-check", "--output=-", "-"]
    return subprocess.check_output(command, input=f"(module {fields})".encode())


def run_driver(wasm: bytes, output: Path, **options) -> subprocess.CompletedProcess[bytes]:
    command = [built("aotc/watz-aotc"), "-", output]
    return subprocess.run(command, input=wasm, capture_output=True, **options)


def aot_sections(aot: bytes) -> dict[int, bytes]:
    assert aot.startswith(b"\0aot")
    sections, at = {}, 8
    while at < len(aot):
        kind, size = struct.unpack_from("<II", aot, at)
        sections[kind] = aot[at + 8 : at + 8 + size]
        at += 8 + size + -size % 4
    return sections


def instructions(fields: str) -> list[str]:
    code = aot_sections(compile_module(module(fields)))[2][4:]
    listing = subprocess.check_output(
        ["llvm-mc-19", "--disassemble", "--triple=aarch64"],
        input=" ".join(map(hex, code)),
        text=True,
    )
    return [" ".join(line.split("//")[0].split()) for line in listing.splitlines()]


def busy_module(functions: int) -> bytes:
    body = "(i32.store (local.get 0) (i32.div_u (i32.load offset=4 (local.get 0)) (local.get 0)))"
    return module("(memory 1)" + f"(func (param i32) {body * 20})" * functions)


REFUSED = {
    "memory64": ("(memory i64 1)", "memory64"),
    "two memories": ("(memory 1) (memory 1)", "several memories"),
    "shared memory": ("(memory 1 1 shared)", "shared memory, threads or atomics"),
    "atomic load": ("(memory 1) (func (drop (i32.atomic.load (i32.const 0))))", "atomics"),
    "imported memory": ('(import "env" "m" (memory 1))', "an imported memory"),
    "imported table": ('(import "env" "t" (table 1 funcref))', "an imported table"),
    "imported global": ('(import "env" "g" (global i32))', "an imported global"),
    "imported tag": ('(import "env" "e" (tag))', "exceptions"),
    "struct": ("(type (struct (field i32)))", "garbage collection"),
    "array": ("(type (array i32))", "garbage collection"),
    "tag": ("(tag)", "exceptions"),
    "try": ("(func try catch_all end)", "exceptions"),
    "tail call": ("(func return_call 0)", "tail calls"),
    "huge tables": ("(table 50001 funcref)" * 2, "limit of 100000 entries"),
    "huge memory": ("(memory 65536)", "limit of 512 MiB"),
    "many tables": ("(table 1 funcref)" * 65, "limit of 64 tables"),
    "many parameters": (f"(func (param {'i32 ' * 1001}))", "limit of 1000 parameters"),
    "ill typed": ("(func (result i32) f32.const 0)", "type mismatch"),
    "load without memory": ("(func (drop (i32.load (i32.const 0))))", "unknown memory"),
    "AOT": (b"\0aot\5\0\0\0", "already AOT"),
    "ELF": (b"\x7fELF\2\1\1\0", "not a WebAssembly module"),
    "empty": (b"", "not a WebAssembly module"),
    "component": (b"\0asm\x0d\0\1\0", "component model"),
    "cut": (HEADER + b"\5\3\1", "cut short"),
    "page size": (HEADER + b"\5\4\1\x08\1\0", "custom page size"),
    "table64": (HEADER + b"\4\4\1\x70\4\1", "memory64"),
    "GC opcode": (HEADER + b"\1\4\1\x60\0\0\3\2\1\0\x0a\6\1\4\0\xfb\x1c\x0b", "garbage collection"),
}


@pytest.mark.parametrize(("source", "cause"), REFUSED.values(), ids=REFUSED)
def test_what_the_board_cannot_guard_is_refused_by_name(source, cause, tmp_path):
    wasm = source if isinstance(source, bytes) else module(source)
    with pytest.raises(WatzError, match=cause):
        compile_module(wasm)
    # The driver does not count on Python having looked first.
    result = run_driver(wasm, tmp_path / "out.aot")
    assert result.returncode == 1
    assert cause in result.stderr.decode()
    assert (tmp_path / "out.aot").read_bytes() == b""


def test_module_over_64_mib_is_refused(tmp_path):
    wasm = HEADER.ljust(SIZE_LIMIT + 1, b"\0")
    with pytest.raises(WatzError, match="limit of 64 MiB"):
        compile_module(wasm)
    assert b"limit of 64 MiB" in run_driver(wasm, tmp_path / "out.aot").stderr


def test_unknown_and_mistyped_imports_are_named():
    wasm = module(
        '(import "env" "system" (func)) (import "env" "wasi_ra_net_dispose" (func (param i64)))'
    )
    with pytest.raises(WatzError, match=r"'env.system'; 'env.wasi_ra_net_dispose' .*\(i32\)"):
        compile_module(wasm)


@pytest.mark.parametrize(
    "wanted", ['"env" "memory" (memory 1 1 shared)', '"wasi" "thread-spawn" (func)']
)
def test_module_that_needs_threads_is_told_so(wanted):
    with pytest.raises(WatzError, match="threads"):
        compile_module(module(f"(import {wanted})"))


def test_stack_check_too_big_for_the_reserve_is_refused():
    gets = " ".join(f"(v128.store (i32.const {16 * i}) (local.get {i}))" for i in range(200))
    with pytest.raises(WatzError, match="too many parameters"):
        compile_module(module(f"(memory 1) (func (param {'v128 ' * 200}) {gets})"))


@pytest.mark.parametrize("pages", [0, 1, 3])
def test_memory_that_never_grows_keeps_its_pages(pages):
    aot = compile_module(
        module(f"""(memory {pages} 7) (global (mut i32) (i32.const 1024))
        (global (export "__data_end") i32 (i32.const 512))
        (global (export "__heap_base") i32 (i32.const 1024)) (func)""")
    )
    _, count, _, page_size, initial, maximum = struct.unpack_from("<6I", aot_sections(aot)[1])
    assert (count, page_size, initial, maximum) == (1, 65536, pages, 7)


def test_address_and_offset_are_added_unsigned_in_64_bits():
    code = instructions(
        "(memory 1) (func (param i32) (result i64) (i64.load offset=0xfffffff0 (local.get 0)))"
    )
    assert any(line.startswith("add x") and line.endswith("w1, uxtw") for line in code)
    assert any(line.startswith("mov w") and line.endswith("#-16") for line in code)
    assert not any("sxt" in line for line in code)


def test_bulk_memory_is_checked_in_software():
    empty = instructions("(memory 1) (func)")
    for operation in ("memory.fill", "memory.copy"):
        code = instructions(
            f"(memory 1) (func (param i32 i32) ({operation} {'(local.get 0)' * 2} (local.get 1)))"
        )
        compares = [sum(line.startswith("cmp x") for line in each) for each in (code, empty)]
        assert compares[0] > compares[1]


def test_recursion_in_tail_position_still_uses_stack():
    code = instructions("(func call 0)")
    # The two calls are the recursion, and the trap in the stack check.
    assert sum(line.startswith("bl ") for line in code) == 2


def every_simd_instruction() -> list[str]:
    integers, floats = ["i8x16", "i16x8", "i32x4", "i64x2"], ["f32x4", "f64x2"]
    lanes = dict(zip(integers + floats, ["i32", "i32", "i32", "i64", "f32", "f64"], strict=True))

    def names(shapes, operations):
        return [
            f"{shape}.{operation.replace('*', sign)}"
            for shape in shapes
            for operation in operations.split()
            for sign in ("su" if "*" in operation else "s")
        ]

    unary = names(integers, "abs neg") + names(floats, "abs neg sqrt ceil floor trunc nearest")
    unary += ["v128.not", "i8x16.popcnt", "f32x4.demote_f64x2_zero", "f64x2.promote_low_f32x4"]
    unary += names(["i32x4"], "trunc_sat_f32x4_* trunc_sat_f64x2_*_zero")
    unary += names(["f32x4"], "convert_i32x4_*") + names(["f64x2"], "convert_low_i32x4_*")
    binary = names(integers, "add sub eq ne") + names(integers[1:], "mul")
    binary += names(integers[:3], "lt_* gt_* le_* ge_* min_* max_*")
    binary += names(integers[:2], "add_sat_* sub_sat_* avgr_u")
    binary += names(["i64x2"], "lt_s gt_s le_s ge_s") + names(["v128"], "and andnot or xor")
    binary += names(floats, "add sub mul div min max pmin pmax eq ne lt gt le ge")
    binary += ["i8x16.swizzle", "i16x8.q15mulr_sat_s", "i32x4.dot_i16x8_s"]
    binary += ["i8x16.shuffle " + " ".join(map(str, range(1, 32, 2)))]
    for narrow, wide in pairwise(integers):
        unary += names([wide], f"extend_low_{narrow}_* extend_high_{narrow}_*")
        binary += names([wide], f"extmul_low_{narrow}_* extmul_high_{narrow}_*")
        if wide != "i64x2":
            unary += names([wide], f"extadd_pairwise_{narrow}_*")
            binary += names([narrow], f"narrow_{wide}_*")

    loads = "load load8x8_* load16x4_* load32x2_* load32_zero load64_zero"
    rows = [(name, "v128", "v128") for name in unary]
    rows += [(name, "v128 v128", "v128") for name in binary]
    rows += [(name, "v128 i32", "v128") for name in names(integers, "shl shr_*")]
    rows += [(name, "v128", "i32") for name in names(integers, "all_true bitmask")]
    rows += [(name, "i32", "v128") for name in names(["v128"], loads)]
    rows += [("v128.any_true", "v128", "i32"), ("v128.store", "i32 v128", "")]
    rows += [("v128.bitselect", "v128 v128 v128", "v128")]
    for bits in (8, 16, 32, 64):
        rows += [(f"v128.load{bits}_splat", "i32", "v128")]
        rows += [(f"v128.load{bits}_lane 1", "i32 v128", "v128")]
        rows += [(f"v128.store{bits}_lane 1", "i32 v128", "")]
    for shape, lane in lanes.items():
        extracts = names([shape], "extract_lane_*" if shape in integers[:2] else "extract_lane")
        rows += [(f"{name} 1", "v128", lane) for name in extracts]
        rows += [(f"{shape}.splat", lane, "v128")]
        rows += [(f"{shape}.replace_lane 1", f"v128 {lane}", "v128")]
    return [
        f"(func (param {parameters}) (result {result}) "
        f"{' '.join(f'local.get {i}' for i in range(len(parameters.split())))} {name})"
        for name, parameters, result in rows
    ] + ["(func (result v128) v128.const i64x2 1 2)"]


def test_every_simd_instruction_passes_llvms_verifier():
    functions = every_simd_instruction()
    assert len(set(functions)) == 236
    assert compile_module(module("(memory 1)" + "".join(functions))).startswith(b"\0aot")


def test_narrowing_saturates_32_bit_lanes():
    code = instructions(
        "(func (param v128 v128) (result v128) (i16x8.narrow_i32x4_s (local.get 0) (local.get 1)))"
    )
    assert any(line.startswith("sqxtn") and line.endswith(".4s") for line in code)


def test_an_import_cannot_return_a_reference_that_the_app_forged(monkeypatch):
    monkeypatch.setattr("watz_sdk.compiler.check_imports", lambda wasm: None)
    forger = '(import "env" "wasi_ra_net_dispose" (func (param i32) (result i32 funcref)))'
    with pytest.raises(WatzError, match="several results"):
        compile_module(module(forger))


def test_tables_references_and_passive_segments_compile():
    wasm = module("""(memory 1) (table 2 funcref) (table 1 externref) (data "x") (elem func 0)
        (func (param i32 externref) (result i32 f32)
          (memory.init 0 (local.get 0) (i32.const 0) (i32.const 1)) (data.drop 0)
          (table.init 0 0 (local.get 0) (i32.const 0) (i32.const 1)) (elem.drop 0)
          (table.copy (i32.const 0) (local.get 0) (i32.const 1))
          (table.fill 1 (i32.const 0) (local.get 1) (table.size 1))
          (table.set 0 (local.get 0) (table.get 0 (table.grow 0 (ref.func 0) (i32.const 1))))
          (loop (f32.store (local.get 0) (f32.const nan)) (br_if 0 (i32.load (i32.const 8))))
          (call_indirect (result i32) (memory.grow (local.get 0))) (f32.const 1))""")
    assert b"aot_table_grow" in compile_module(wasm)


def test_output_is_the_same_every_time_and_from_threads():
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(compile_module, [busy_module(5)] * 3))) == 1


def test_damaged_module_is_refused_or_compiled_but_never_crashes(tmp_path):
    wasm = module("""(memory 1) (table 1 funcref) (elem (i32.const 0) 0) (data (i32.const 0) "x")
        (func (export "f") (param i32) (result i32)
          (if (result i32) (local.get 0) (then (i32.load (local.get 0))) (else (i32.const 1))))""")
    generator, statuses = random.Random(1), set()
    for _ in range(30):
        damaged = bytearray(wasm)
        damaged[generator.randrange(len(HEADER), len(wasm))] ^= 1 << generator.randrange(8)
        statuses.add(run_driver(bytes(damaged), tmp_path / "out.aot").returncode)
    assert statuses == {0, 1}


def test_wamrc_variables_run_no_program(tmp_path):
    variables = {"WAMRC_LLC_COMPILER": "/bin/false", "WAMRC_ASM_COMPILER": "/bin/false"}
    wasm = busy_module(1)
    run_driver(wasm, tmp_path / "out.aot", env=variables, cwd=tmp_path, check=True)
    assert (tmp_path / "out.aot").read_bytes() == compile_module(wasm)
    assert [path.name for path in tmp_path.iterdir()] == ["out.aot"]


def test_driver_runs_under_its_filter(tmp_path):
    source, pipe = tmp_path / "in.wasm", tmp_path / "out.aot"
    # More output than a pipe holds, so the driver is still there to be looked at.
    source.write_bytes(module(f'(memory 32) (data (i32.const 0) "{"x" * (1 << 21)}")'))
    os.mkfifo(pipe)

    def filters(pid: int) -> int:
        status = Path(f"/proc/{pid}/status").read_text()
        return int(status.split("Seccomp_filters:")[1].split()[0])

    with subprocess.Popen([built("aotc/watz-aotc"), source, pipe]) as child, pipe.open("rb") as out:
        assert out.read(4) == b"\0aot"
        assert filters(child.pid) == filters(os.getpid()) + 1
        out.read()
    assert child.returncode == 0


def test_filter_denies_files_sockets_and_processes(tmp_path):
    folder, probe, key = SOURCE_ROOT / "wasi-ra-sdk/compiler", tmp_path / "probe", tmp_path / "key"
    sources = [
        Path(__file__).with_name("confine_probe.c"),
        folder / "confine.c",
        folder / "refuse.c",
    ]
    subprocess.run(["clang-19", f"-I{folder}", *sources, "-o", probe], check=True)
    key.write_text("a key")
    assert subprocess.check_output([probe, key], text=True).splitlines() == [
        f"{call}: Operation not permitted" for call in ("open", "socket", "fork", "kill", "execve")
    ]


@pytest.mark.parametrize(
    ("change", "functions", "cause"),
    [
        ({"cpu_seconds": 1}, 3000, "limit of 1 s of processor time"),
        ({"wall_seconds": 0.05}, 3000, "limit of 0.05 s"),
        ({"memory": 320 << 20}, 3000, "limit of 320 MiB of memory"),
        ({"output": 1024}, 5, "limit of 1 KiB of output"),
    ],
)
def test_each_limit_ends_the_compiler_and_is_named(change, functions, cause):
    with pytest.raises(WatzError, match=cause):
        compile_module(busy_module(functions), replace(Limits.for_size(0), **change))
