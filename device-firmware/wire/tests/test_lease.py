"""The lease's arithmetic, on a simulated clock: it gives no more than its time, in few writes."""

import ctypes
import random
import subprocess

import pytest

from watz_sdk.paths import SOURCE_ROOT

SECOND = 10**9
HOUR, DAY = 3600, 86400
PAY, GRANT = 1, 2


class Call(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_uint32) for name in ("action", "seconds")),
        *((name, ctypes.c_uint64) for name in ("age", "paid", "margin")),
    )


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    library = tmp_path_factory.mktemp("standing") / "standing.so"
    flags = ["-shared", "-fPIC", "-Idevice-firmware", "-Iwasi-ra-sdk/include", "-o", library]
    subprocess.run(["cc", *flags, "device-firmware/wire/standing.c"], cwd=SOURCE_ROOT, check=True)
    return ctypes.CDLL(str(library))


class Board:
    def __init__(self, rules):
        self._rules, self._lease, self.writes = rules, (ctypes.c_uint64 * 2)(), 0
        self.restart()

    def restart(self):
        self._meter, self._now = (ctypes.c_uint64 * 2)(), 5 * SECOND

    def call(self, action, seconds=0, age=0):
        call, before = Call(action, seconds, age * SECOND), bytes(self._lease)
        now = ctypes.c_uint64(self._now)
        self._rules.watz_lease_apply(self._lease, self._meter, ctypes.byref(call), now)
        self.writes += bytes(self._lease) != before
        return call.paid / SECOND

    def wait(self, seconds):
        self._now += int(seconds * SECOND)

    def run(self, seconds):
        """Paying each minute, as the agent does. Return how long the app could run."""
        ran = 0
        while ran < seconds and (paid := self.call(PAY)):
            self.wait(step := min(paid, 60, seconds - ran))
            ran += step
        return ran


@pytest.mark.parametrize("lease", [HOUR, DAY, 30 * DAY])
def test_an_undisturbed_app_gets_its_whole_lease_in_eight_writes_or_so(rules, lease):
    board = Board(rules)
    board.call(GRANT, lease)
    assert board.run(2 * lease) == lease
    assert board.writes <= 9


@pytest.mark.parametrize("seed", range(20))
def test_power_cuts_never_add_time(rules, seed):
    chance, board, ran = random.Random(seed), Board(rules), 0
    board.call(GRANT, DAY)
    while stretch := board.run(chance.choice((1, 400, 601, 5000, 20000))):
        ran += stretch
        board.restart()
    assert 0 < ran <= DAY


def test_a_short_run_costs_ten_minutes_of_a_long_lease(rules):
    board = Board(rules)
    board.call(GRANT, 30 * DAY)
    board.restart()
    assert board.call(PAY) == 600
    board.run(DAY)
    assert board.writes <= 10


def test_renewing_in_time_writes_nothing(rules):
    board = Board(rules)
    for _ in range(100):
        board.run(board.call(GRANT, DAY, age=1) / 2)
    assert board.writes == 1


def test_holding_back_the_answer_or_the_payments_gains_nothing(rules):
    board = Board(rules)
    board.wait(DAY)
    board.call(GRANT, DAY, age=20 * HOUR)
    assert board.run(DAY) == 4 * HOUR

    board.call(GRANT, DAY)
    board.wait(23 * HOUR)
    assert board.run(DAY) == HOUR
