"""Whatever an app does, it reaches only its own memory, and nothing of it runs after a trap."""

import re
import struct

import pytest

from watz_sdk.formats.manifest import Manifest

from .harness import REFUSED, STOPPED, TRAPPED, c_app, wat_app

PAGE, MIB, GIB = 65536, 2**20, 2**30
OUT_OF_BOUNDS = b"watzctl: trapped: out of bounds memory access\n"


def module(body, fields="", memory="1", start=False):
    """Runs `body`, which may `(call $say)`, and then says that it is still running."""
    in_start = '(start $main) (func (export "_start") (call $say))'
    return wat_app(f"""(module
      (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "fd_write"
        (func $write (param i32 i32 i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
      (memory (export "memory") {memory})
      (func $say
        (i64.store (i32.const 0) (i64.const 0x0000000400000010))
        (i32.store (i32.const 16) (i32.const 0x0a6e6172))
        (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
      (func $input (result i32)
        (i64.store (i32.const 0) (i64.const 0x0000000400000010))
        (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8)))
        (i32.load (i32.const 16)))
      {fields}
      (func $main {body} (call $say))
      {in_start if start else '(export "_start" (func $main))'})""")


RAN = b"ran\n"
OFFSETS = (0, 2**31, 2**32 - 1)
# Input: which access, then the address. A load's result is stored, or it could be dropped.
ACCESSES = [
    template.format(f"offset={offset}", "(call $input)")
    for offset in OFFSETS
    for template in (
        "(i32.store (i32.const 32) (i32.load8_u {} {}))",
        "(i32.store8 {} {} (i32.const 7))",
    )
]
ACCESS = module(
    "(local $which i32) (local.set $which (call $input))"
    + "".join(
        f"(if (i32.eq (local.get $which) (i32.const {n})) (then {access}))"
        for n, access in enumerate(ACCESSES)
    )
)


def statuses(bench, wasm, inputs):
    """Run the module once for each input; return each run's output and status."""
    run = bench.install(bench.documents(wasm))
    escaped = ("".join(f"\\{byte:03o}" for byte in data) for data in inputs)
    script = "".join(f"echo $(printf '{data}' | {run} 2>&1; echo $?)\n" for data in escaped)
    return re.sub(r" in function \d+", "", bench.shell("sh", stdin=script.encode())).splitlines()


def access_at(distance, is_store):
    offset = next(offset for offset in OFFSETS if 0 <= distance - offset < 2**32)
    return struct.pack("<II", 2 * OFFSETS.index(offset) + is_store, distance - offset)


def test_loads_and_stores_past_memory_trap_at_every_distance(small):
    in_the_room_for_growth = [PAGE, PAGE + 4096, MIB, 2 * MIB, 16 * MIB - 1]
    beyond = [16 * MIB, *(2**power for power in range(25, 33)), 3 * GIB, 6 * GIB, 8 * GIB - 2]
    distances = [PAGE - 1, *in_the_room_for_growth, *beyond]
    inputs = [access_at(distance, is_store) for distance in distances for is_store in (0, 1)]

    inside, *outside = zip(*[iter(statuses(small, ACCESS, inputs))] * 2, strict=True)
    assert inside == ("ran 0", "ran 0")
    assert set(outside) == {(f"{OUT_OF_BOUNDS.decode().strip()} {TRAPPED}",) * 2}


def test_memory_that_another_app_has_just_used_is_out_of_reach_and_comes_back_as_zeros(small):
    filler = module(
        "(drop (memory.grow (i32.const 63))) "
        f"(memory.fill (i32.const 0) (i32.const 0xa5) (i32.const {64 * PAGE}))"
    )
    checker = module(f"""(local $at i32) (drop (memory.grow (i32.const 63)))
      (loop $next
        (if (i64.ne (i64.load (local.get $at)) (i64.const 0)) (then unreachable))
        (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8)))
                               (i32.const {64 * PAGE}))))""")
    for distance in (PAGE, MIB, 2 * MIB - 1):
        for is_store in (0, 1):
            assert small.run(filler).stdout == RAN
            result = small.run(ACCESS, stdin=access_at(distance, is_store))
            assert (result.status, result.stdout) == (TRAPPED, b"")
            assert result.stderr.startswith(OUT_OF_BOUNDS)
    assert small.run(filler).stdout == RAN
    assert small.run(checker).stdout == RAN


END = f"(i32.const {PAGE - 4})"
FIELDS = """(type $void (func)) (data $five "12345")
  (table 3 funcref) (elem (i32.const 0) $input) (elem (i32.const 2) $by_table)
  (func $again (call $again) (call $say))
  (func $by_table (call_indirect (type $void) (i32.add (i32.load (i32.const 64)) (i32.const 2)))
    (call $say))"""
TRAPS = [
    (f"(i64.store {END} (i64.const 1))", "out of bounds memory"),
    (f"(v128.store {END} (v128.const i64x2 1 2))", "out of bounds memory"),
    (f"(memory.fill {END} (i32.const 1) (i32.const 5))", "out of bounds memory"),
    (f"(memory.copy (i32.const 0) {END} (i32.const -1))", "out of bounds memory"),
    (f"(memory.init $five {END} (i32.const 0) (i32.const 5))", "out of bounds memory"),
    ("unreachable", "unreachable"),
    ("(call $exit (i32.div_u (i32.const 1) (call $input)))", "divide by zero"),
    ("(call_indirect (type $void) (i32.const 3))", "undefined element"),
    ("(call_indirect (type $void) (i32.const 1))", "uninitialized element"),
    ("(call_indirect (type $void) (i32.const 0))", "type mismatch"),
    ("(table.copy (i32.const 2) (i32.const 0) (i32.const 2))", "out of bounds table"),
    ("(call $again)", "stack overflow"),
    ("(call $by_table)", "stack overflow"),
]


@pytest.mark.parametrize(("body", "cause"), TRAPS)
def test_no_code_runs_after_a_trap_in_a_callee(small, body, cause):
    # Behind a table that changes, so that the callee cannot be merged into its caller.
    callee = f"(func $callee {body}) (table $own 1 funcref) (elem declare func $callee)"
    caller = """(table.set $own (call $input) (ref.func $callee))
      (call_indirect $own (type $void) (call $input))"""
    result = small.run(module(caller, FIELDS + callee))
    assert (result.status, result.stdout) == (TRAPPED, b"")
    assert cause in result.stderr.decode()


def test_no_code_runs_after_exit(small):
    result = small.run(module("(call $exit (i32.const 3))"))
    assert (result.status, result.stdout) == (3, b"")


@pytest.mark.parametrize("body", ["(i32.store (i32.const -4) (i32.const 1))", "(call $main)"])
def test_the_start_function_is_in_the_sandbox_too(small, body):
    assert small.run(module("", start=True)).stdout == RAN * 2
    result = small.run(module(body, start=True))
    assert (result.status, result.stdout) == (TRAPPED, b"")


def test_a_memory_of_no_pages_reaches_nothing(small):
    # OP-TEE's loader lies here in the TA's window, which ASLR puts at one of these.
    for window in (GIB, 2 * GIB, 3 * GIB):
        body = f"(call $exit (i32.eqz (i32.load (i32.const {window + 0x8000}))))"
        result = small.run(module(body, memory="0"))
        assert result.status == TRAPPED and result.stderr.startswith(OUT_OF_BOUNDS)
    assert small.run(module("(drop (memory.grow (i32.const 1)))", memory="0")).stdout == RAN


def test_a_host_call_refuses_memory_that_is_not_the_apps(small):
    efault = 21
    for pointer, length in ((PAGE - 3, 4), (16, -1), (-4, 8)):
        body = f"""(i32.store (i32.const 0) (i32.const {pointer}))
          (i32.store (i32.const 4) (i32.const {length}))
          (call $exit (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))"""
        result = small.run(module(body))
        assert (result.status, result.stdout) == (efault, b"")


GROW_WHILE_POSSIBLE = """(loop $more
    (br_if $more (i32.ne (memory.grow (i32.const 1)) (i32.const -1))))
  (i32.store (i32.sub (i32.shl (memory.size) (i32.const 16)) (i32.const 4)) (i32.const 1))
  (call $exit (i32.shr_u (memory.size) (i32.const 4)))"""


def test_memory_grows_to_the_manifests_limit_and_no_further(small, large):
    assert small.run(module(GROW_WHILE_POSSIBLE), manifest=Manifest(memory=3 * MIB)).status == 3
    assert large.run(module(GROW_WHILE_POSSIBLE)).status == 16
    assert large.run(module(GROW_WHILE_POSSIBLE), manifest=Manifest(memory=128 * MIB)).status == 128


def test_memory_that_does_not_fit_is_refused_and_all_of_it_comes_back(small):
    sizes = [small.run(module(GROW_WHILE_POSSIBLE)).status for _ in range(3)]
    assert 6 <= sizes[0] < 15 and len(set(sizes)) == 1
    for pages, manifest in (("17", Manifest(memory=MIB)), ("250", Manifest())):
        result = small.run(module("", memory=pages), manifest=manifest)
        assert (result.status, result.stderr.split(b": ")[1]) == (REFUSED, b"out_of_memory")


def test_all_of_a_memory_that_never_grows_is_there(small):
    fields = """(global (mut i32) (i32.const 1024))
      (global (export "__data_end") i32 (i32.const 512))
      (global (export "__heap_base") i32 (i32.const 1024))"""
    assert (
        small.run(
            module(f"(i32.store (i32.const {4 * PAGE - 4}) (i32.const 1))", fields, "4")
        ).stdout
        == RAN
    )


def test_narrowing_vectors_saturates(small):
    body = """(v128.store (i32.const 32) (i16x8.narrow_i32x4_s
        (i32x4.splat (call $input)) (i32x4.splat (i32.const -70000))))
      (call $exit (i64.eq (i64.load (i32.const 36)) (i64.const 0x800080007fff7fff)))"""
    assert small.run(module(body), stdin=struct.pack("<I", 70000)).status == 1


def test_the_board_and_other_apps_carry_on_beside_a_trap_and_a_spinning_app(small):
    survivor = small.install(small.documents(c_app("hello"), "started"))
    spinner = small.install(small.documents(module("(call $say) (loop $again (br $again))")))
    trapper = small.install(small.documents(module("(i32.store (i32.const -4) (i32.const 1))")))
    output = small.shell(f"""cd $(mktemp -d) && mkfifo input
        {survivor} <input >survivor &
        exec 3>input
        {spinner} >spinner 3>&- &
        until grep -q started survivor && grep -q ran spinner; do sleep 0.1; done
        {trapper} 2>/dev/null 3>&-; echo $?
        kill $!; wait $!; echo $?
        echo still here >&3; exec 3>&-; wait; cat survivor""")
    assert output.splitlines() == [str(TRAPPED), str(STOPPED), "argument started", "still here"]
