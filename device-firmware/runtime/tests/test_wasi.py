"""WASI and an app's life, on the host port."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from .harness import PATIENCE, REFUSED, STOPPED, TRAPPED, finish, program


@pytest.fixture(scope="module")
def wasi():
    return program("wasi")


@pytest.mark.parametrize("case", ["pointers", "positions", "clocks", "waiting", "bulk_memory"])
def test_calls_give_the_specified_results(host, wasi, case):
    assert host.run(wasi, case) == (0, "", "")


def test_descriptors_keep_to_their_rights(host, wasi):
    assert host.run(wasi, "descriptors") == (0, "moved\n", "")


def test_read_that_overwrites_its_own_vectors_stays_in_memory(host, wasi):
    assert host.run(wasi, "read_over_vectors", input=b"\xff" * 16) == (0, "", "")


def test_input_can_be_polled_and_read_without_blocking(host, wasi):
    process = host.start(wasi, "late_input")
    assert process.stdout.readline() == b"waiting\n"
    assert finish(process, b"abc") == (0, "", "")


def test_only_a_terminal_is_a_terminal(host, wasi):
    assert host.run(wasi, "terminals")[1] == "000\n"
    ours, theirs = os.openpty()
    assert host.run(wasi, "terminals", stderr=theirs)[1] == "001\n"
    os.close(ours), os.close(theirs)
    command = host.command(wasi, "terminals")
    command.insert(-3, "--terminal")
    assert subprocess.check_output(command, input=b"", timeout=PATIENCE) == b"011\n"


def without_stack(result):
    status, *streams = result
    return status, *(text.partition("    in ")[0] for text in streams)


def test_output_keeps_its_order_and_outlives_a_trap(host, wasi):
    size, pieces = 1, []
    while size < 200000:
        pieces.append(chr(ord("a") + len(pieces) % 26) * size)
        size += size // 4 + 1
    trapped = "watzctl: trapped: unreachable\n"
    apart = "".join(pieces[::2]) + "end", "".join(pieces[1::2]) + trapped
    assert without_stack(host.run(wasi, "output")) == (TRAPPED, *apart)
    together = without_stack(host.run(wasi, "output", stderr=subprocess.STDOUT))[1]
    assert together == "".join(pieces) + "end" + trapped


def test_app_learns_that_its_reader_has_gone(host, wasi):
    process = host.start(wasi, "until_closed")
    assert process.stdout.readline() == b"y\n"
    process.stdout.close()
    assert process.wait(PATIENCE) == 0


def test_output_that_could_not_be_written_fails_the_run(host, wasi):
    with Path("/dev/full").open("wb") as full:
        status, _, error = host.run(wasi, "one_line", stdout=full)
    assert status == REFUSED and "output could not be written" in error


@pytest.mark.parametrize("case", ["spin", "spin_on_calls", "sleep_long"])
def test_busy_app_gets_its_output_out_and_can_be_stopped(host, wasi, case):
    process = host.start(wasi, case)
    assert process.stdout.readline() == b"spinning\n"
    process.send_signal(signal.SIGTERM)
    assert finish(process) == (STOPPED, "", "")


def test_raised_signal_has_its_default_effect(host, wasi):
    assert host.run(wasi, "signals") == (128 + 15, "", "")


def test_memory_ends_at_the_manifests_limit(host, wasi):
    host.allow(memory=2 << 20)
    error = "watzctl: trapped: out of bounds memory access\n"
    assert without_stack(host.run(wasi, "memory_limit")) == (TRAPPED, f"{2 << 20}\n", error)


def test_endless_recursion_traps(host, wasi):
    error = "watzctl: trapped: native stack overflow\n"
    assert without_stack(host.run(wasi, "recurse")) == (TRAPPED, "", error)


def test_app_has_one_live_instance(host, wasi):
    assert host.start(wasi, "sleep_long", app="one").stdout.readline() == b"spinning\n"
    status, _, error = host.run(wasi, "one_line", app="one")
    assert status == REFUSED and "already_running" in error


def test_throw_away_volume_goes_even_if_its_process_is_killed(host, wasi):
    killed, alive = (host.start(wasi, "sleep_long") for _ in range(2))
    assert killed.stdout.readline() == alive.stdout.readline() == b"spinning\n"
    killed.kill()
    killed.wait()
    assert host.run(wasi, "positions")[0] == host.run(wasi, "positions", app="kept")[0] == 0
    left = {path.name for path in host.device.volumes.iterdir()}
    assert left == {"kept", Path(f"/proc/{alive.pid}/cwd").readlink().name}


def test_reactor_is_set_up_and_then_runs_the_named_export(host):
    reactor = program("reactor", "-mexec-model=reactor")
    assert host.run(reactor) == (0, "set up\n", "")
    assert host.run(reactor, "answer") == (42, "set up\n", "")
    for name in ("add", "missing", "_initialize", "", "a" * 300):
        status, _, error = host.run(reactor, name)
        assert status == REFUSED and "must name an export" in error
