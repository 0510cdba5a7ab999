"""SQLite keeps every committed transaction, and no part of another, across 200 power cuts.

The volume's test library cuts the power of the process that serves the disk, at a chosen write or
sync, and loses or tears the writes that were not synced. The app dies with it. Each run first
reports what it finds, so a cut can also land in the recovery from the one before.
"""

import random
import re
import signal
import subprocess

from watz_provisioning.emulator.board import Result
from watz_provisioning.emulator.host import HostDevice
from watz_sdk.paths import built
from watz_sdk.project import embedded_settings

from .programs import App, module_of

KEPT = 40
TRANSACTIONS = 4

SCHEMA = """
CREATE TABLE entries(id INTEGER PRIMARY KEY, note TEXT UNIQUE);
CREATE TABLE counter(last);
INSERT INTO counter VALUES(0);
"""
# Below EXTRA, SQLite does not sync the removal of its journal, which is what commits. The small
# cache makes it write to the database before it commits.
SETTINGS = "PRAGMA synchronous = EXTRA; PRAGMA cache_size = 2;\n"
REPORT = (
    "SELECT 'found', (SELECT group_concat(integrity_check) FROM pragma_integrity_check), last,"
    " (SELECT group_concat(id || ':' || length(note) ORDER BY id) FROM entries"
    " WHERE note = id || printf('%.*c', length(note) - length(id), char(97 + id % 26)))"
    " FROM counter;\n"
)
TRANSACTION = (
    "BEGIN; UPDATE counter SET last = last + 1;"
    " INSERT INTO entries SELECT last,"
    " last || printf('%.*c', 1 + last * 7919 % 9000, char(97 + last % 26)) FROM counter;"
    f" DELETE FROM entries WHERE id <= (SELECT last FROM counter) - {KEPT};"
    " COMMIT; SELECT 'committed', last FROM counter;\n"
)


def entries_after(last):
    ids = range(max(1, last - KEPT + 1), last + 1)
    return ",".join(f"{id}:{len(str(id)) + 1 + id * 7919 % 9000}" for id in ids)


def check(output, committed):
    """Return the last transaction that is known to be committed after this run."""
    for line in output.decode().split("\n")[:-1]:
        match line.split("|"):
            case ["found", integrity, last, entries]:
                assert integrity == "ok"
                # The cut may have come between a commit and its report.
                assert int(last) in (committed, committed + 1)
                assert entries == entries_after(int(last))
            case ["committed", last]:
                assert int(last) == committed + 1
            case _:
                raise AssertionError(line)
        committed = int(last)
    return committed


def survive_power_cuts(run, count, seed):
    """`run(sql, variables)` runs the app with the library loaded."""
    chance = random.Random(seed)
    assert run(SCHEMA, []).status == 0
    whole = run(SETTINGS + REPORT + TRANSACTION * TRANSACTIONS, ["POWER_CUT_AT=0"])
    committed = check(whole.stdout, 0)
    moments = int(re.search(rb"power cut moments: (\d+)", whole.stderr)[1])

    for _ in range(count):
        cut = [f"POWER_CUT_AT={chance.randint(1, moments)}"]
        cut += [f"POWER_CUT_SEED={chance.getrandbits(31)}"]
        # More than enough to reach the moment.
        result = run(SETTINGS + REPORT + TRANSACTION * TRANSACTIONS * 10, cut)
        assert result.status == 128 + signal.SIGKILL, (cut, result.stderr)
        committed = check(result.stdout, committed)

    last = run(REPORT, [])
    assert last.stdout.startswith(b"found|ok|"), last.stderr
    assert check(last.stdout, committed) > TRANSACTIONS + count // 2


def test_sqlite_survives_180_power_cuts_on_the_host(tmp_path):
    device = HostDevice(tmp_path)
    wasm = module_of("sqlite").read_bytes()
    release = device.release(wasm, embedded_settings(wasm).manifest)
    command = device.hand_over(device.documents(release, [b"sql", b"ledger.db"], app="ledger"))
    library = built("volume-tests/power-cut.so")

    def run(sql, variables):
        result = subprocess.run(
            ["env", f"LD_PRELOAD={library}", *variables, *command],
            input=sql.encode(),
            capture_output=True,
            timeout=300,
        )
        status = result.returncode
        return Result(status if status >= 0 else 128 - status, result.stdout, result.stderr)

    survive_power_cuts(run, 180, seed=1)


def test_sqlite_survives_20_power_cuts_on_the_board(large):
    large.board.put("/lib/power-cut.so", built("volume-tests/power-cut-guest.so").read_bytes())
    command = large.install(App(large).documents("sqlite", "sql", "ledger.db")).split()

    def run(sql, variables):
        return large.board.run(
            "env", "LD_PRELOAD=/lib/power-cut.so", *variables, *command, stdin=sql.encode()
        )

    survive_power_cuts(run, 20, seed=2)
