"""What an app that spins, sleeps or crowds the board can do to the rest."""

import pytest

from watz_sdk.formats.manifest import Manifest

from .harness import REFUSED, STOPPED, Bench, unique
from .runtime_apps import SMALL, program, run_with_settings

# `start COMMAND` returns when the app has printed its first line. Times are in hundredths.
FUNCTIONS = """
set -e
cd "$(mktemp -d)"
start() { rm -f line; mkfifo line; "$@" >line & pid=$!; pids="$pids $pid"; read -r _ <line; }
now() { read -r up _ </proc/uptime; echo "${up%.*}${up#*.}"; }
used() { set -- $(cat /proc/$pid/stat); echo $((${14} + ${15})); }
stop() { kill $pids; for pid in $pids; do wait $pid || echo $?; done; }
trap 'kill $pids 2>/dev/null || true' EXIT
"""


@pytest.fixture(scope="module")
def counting(fleet, small_firmware):
    """One CPU, whose time passes by instructions, however loaded the host is."""
    board = fleet.board(unique("counting"))
    board.power_on(small_firmware.chain, count_instructions=True)
    yield Bench(board, fleet.keys)
    board.power_off()


def start(bench, case, cpu=100):
    documents = bench.documents(program("wasi"), case, manifest=Manifest(SMALL, cpu=cpu))
    return f"start {bench.install(documents)}\n"


def numbers(bench, script):
    return [int(word) for word in bench.shell(FUNCTIONS + script).split()]


@pytest.mark.parametrize(
    ("case", "cpu"), [("spin", 100), ("spin_on_calls", 100), ("sleep_long", 100), ("spin", 1)]
)
def test_app_is_stopped_within_a_second(counting, case, cpu):
    script = start(counting, case, cpu) + "from=$(now); stop; echo $(($(now) - from))"
    status, time = numbers(counting, script)
    assert status == STOPPED and time < 100


def test_app_is_held_to_its_share_of_the_cpu(counting):
    script = "from=$(now); had=$(used); sleep 2; echo $(($(used) - had)) $(($(now) - from)); stop"
    used, time, _ = numbers(counting, start(counting, "spin", 10) + script)
    assert 0.05 < used / time < 0.15


def test_share_that_cannot_be_enforced_keeps_the_app_from_running(small):
    status, output, error = run_with_settings(
        small, "cgroup = /tmp/no-cgroup\n", program("wasi"), "one_line", manifest=Manifest(cpu=50)
    )
    assert (status, output) == (REFUSED, "") and "cannot limit the app's CPU share" in error


def test_linux_keeps_most_of_the_one_cpu_beside_a_spinning_app(counting):
    work = "from=$(now); head -c 8000000 /dev/zero | md5sum >/dev/null; echo $(($(now) - from))\n"
    alone, beside, _ = numbers(counting, work + start(counting, "spin") + work + "stop")
    assert beside < 1.5 * alone + 2


def test_process_that_serves_an_app_is_unprivileged(small):
    script = start(small, "sleep_long") + "cat /proc/$pid/task/*/status; stop"
    lines = small.shell(FUNCTIONS + script).splitlines()
    wanted = {"Uid:": ["65534"] * 4, "Gid:": ["65534"] * 4, "Groups:": [], "NoNewPrivs:": ["1"]}
    wanted |= {"CapEff:": ["0" * 16], "CapPrm:": ["0" * 16]}
    for key, value in wanted.items():
        assert [line.split()[1:] for line in lines if line.startswith(key)] == [value] * 3


def test_that_process_can_be_given_one_more_group_for_its_devices(small):
    small.board.put("/tmp/group.conf", b"app_group = 20\n")
    script = start(small, "sleep_long").replace("watzctl", "watzctl --config /tmp/group.conf")
    lines = small.shell(f"{FUNCTIONS}{script}grep Groups /proc/$pid/status; stop")
    assert lines.split() == ["Groups:", "20", str(STOPPED)]


def test_sixteen_apps_spin_at_once_and_all_can_be_stopped(large):
    script = "".join(start(large, "spin") for _ in range(16))
    assert numbers(large, script + "stop") == [STOPPED] * 16


def test_sleeping_apps_hold_no_secure_thread(large):
    # OP-TEE has 20 threads.
    script = "".join(start(large, "sleep_long") for _ in range(21))
    assert numbers(large, script + "stop") == [STOPPED] * 21
