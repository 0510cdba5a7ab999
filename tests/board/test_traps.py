"""A trap tells its cause and the functions on the stack, alike on the host and on a board."""

import subprocess
from functools import cache

import pytest

from watz_provisioning.dev_fleet import wait_for
from watz_provisioning.emulator.host import SANITIZED_PROGRAM, HostDevice
from watz_sdk.formats.manifest import Manifest

from .harness import PROGRAMS, TRAPPED, c_app, unique, wat_app

MEMORY, TABLE = "out of bounds memory access", "out of bounds table access"


@cache
def traps():
    command = ["wat2wasm", "--debug-names", PROGRAMS / "traps.wat", "--output=/dev/stdout"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def report(cause, *stack):
    return f"watzctl: trapped: {cause}\n" + "".join(f"    in {name}\n" for name in stack)


def host_runner(folder, quick):
    device = HostDevice(folder / "device", SANITIZED_PROGRAM)
    release = cache(lambda wasm: device.release(wasm, Manifest(), quick=quick))

    def run(wasm, *arguments):
        documents = device.documents(release(wasm), [word.encode() for word in arguments])
        result = subprocess.run(device.hand_over(documents, {}), capture_output=True, timeout=300)
        assert (result.returncode, result.stdout) == (TRAPPED, b"")
        return result.stderr.decode()

    return run


@pytest.fixture(scope="module")
def on_host(tmp_path_factory):
    return host_runner(tmp_path_factory.mktemp("traps"), quick=False)


@pytest.fixture(scope="module")
def unoptimised(tmp_path_factory):
    return host_runner(tmp_path_factory.mktemp("traps"), quick=True)


@pytest.fixture(scope="module")
def on_board(small):
    def run(wasm, *arguments):
        result = small.run(wasm, *arguments)
        assert (result.status, result.stdout) == (TRAPPED, b"")
        return result.stderr.decode()

    return run


@pytest.fixture(params=["on_host", "unoptimised", "on_board"])
def trap(request):
    return request.getfixturevalue(request.param)


CASES = {
    "fault_in_leaf": (MEMORY, "leaf", "middle"),
    "fault_between_calls": (MEMORY, "busy"),
    "fault_before_frame": (MEMORY, "early"),
    "indirect": (MEMORY, "leaf"),
    "null_entry": ("uninitialized element",),
    "explicit": ("unreachable", "give_up"),
    "divide": ("integer divide by zero", "quotient"),
    "fill": (MEMORY,),
    "init": (MEMORY,),
    "table_init": (TABLE,),
    "table_copy": (TABLE,),
    "table_fill": (TABLE,),
    "overflow": ("native stack overflow", "descend (recursive)"),
}


@pytest.mark.parametrize("export", CASES)
def test_a_trap_tells_its_cause_and_its_stack_and_nothing_else(trap, export):
    assert trap(traps(), export) == report(*CASES[export], export)


def test_a_long_stack_is_cut(trap):
    assert trap(traps(), "mutual") in [
        report("native stack overflow", *pair * 16) + "    ...\n"
        for pair in (("ping", "pong"), ("pong", "ping"))
    ]


def test_a_c_apps_stack_goes_through_its_c_library(trap):
    lines = trap(c_app("bad_comparison")).splitlines()
    stack = [line.split()[1] for line in lines[1:]]
    assert lines[0] == f"watzctl: trapped: {MEMORY}"
    assert (stack[0], stack[-1]) == ("compare", "_start")
    assert stack.index("qsort") < stack.index("sort_readings")


def test_a_boards_log_has_the_stack_unless_the_release_is_confidential(
    fleet, client, new_board, small_firmware
):
    board = new_board()
    board.power_on(small_firmware.chain, fleet.site())
    board.wait_until_up()
    device = client.endorse(board.identify()[1])["id"]

    def log_of_trap(**settings):
        app = unique("app")
        client.push(c_app("bad_comparison", **settings), app, device)

        def whole_log():
            text = "".join(entry["text"] for entry in client.logs(app))
            return text if text.endswith(("_start\n", "why\n")) else None

        return wait_for("the trap", whole_log)

    assert log_of_trap().startswith(f"watzd: trapped: {MEMORY}\n    in compare\n")
    lines = log_of_trap(confidential=True).splitlines()
    assert set(lines) == {"watzd: trapped: a confidential release does not tell why"}


def sized(content):
    return bytes([len(content) & 0x7F | 0x80, len(content) >> 7]) + content


def with_names(subsections):
    module = wat_app('(module (func unreachable) (func (export "_start") (call 0)))')
    return module + b"\0" + sized(sized(b"name") + subsections)


def first_is_called(name):
    return b"\1" + sized(b"\1\0" + sized(name))


NAMES = {
    "none": (b"", "function 0"),
    "empty": (first_is_called(b""), "function 0"),
    "cut": (first_is_called(b"name")[:-1], "function 0"),
    "hostile": (first_is_called(b"%s\x1b[2J\n    in \0\xc2\x9b\xff"), "%s?[2J?    in ????"),
    "long": (first_is_called(b"x" * 10_000), "x" * 160),
}


@pytest.mark.parametrize(("section", "shown"), NAMES.values(), ids=NAMES)
def test_names_are_untrusted_text(on_host, section, shown):
    assert on_host(with_names(section)) == report("unreachable", shown, "function 1")
