"""WASI in the TA. The host port's tests go into more detail."""

import pytest

from watz_sdk.formats.manifest import Manifest

from .harness import TRAPPED
from .runtime_apps import SMALL, outcome, program


@pytest.mark.parametrize("case", ["pointers", "positions", "clocks", "waiting", "bulk_memory"])
def test_calls_give_the_specified_results(small, case):
    assert outcome(small.run(program("wasi"), case)) == (0, "", "")


def test_descriptors_keep_to_their_rights(small):
    assert outcome(small.run(program("wasi"), "descriptors")) == (0, "moved\n", "")


def test_output_keeps_its_order_and_outlives_a_trap(small):
    size, pieces = 1, []
    while size < 200000:
        pieces.append(chr(ord("a") + len(pieces) % 26) * size)
        size += size // 4 + 1
    command = small.install(small.documents(program("wasi"), "output"))
    expected = "".join(pieces) + "endwatzctl: trapped: unreachable\n"
    status, output, errors = outcome(small.board.run("sh", "-c", f"{command} 2>&1"))
    assert (status, output.partition("    in ")[0], errors) == (TRAPPED, expected, "")


def test_memory_ends_at_the_manifests_limit(small):
    result = small.run(program("wasi"), "memory_limit", manifest=Manifest(SMALL))
    assert outcome(result)[:2] == (TRAPPED, f"{SMALL}\n")


def test_reactor_is_set_up_and_then_runs_the_named_export(small):
    reactor = program("reactor", "-mexec-model=reactor")
    assert outcome(small.run(reactor, "answer")) == (42, "set up\n", "")
