"""Bundles arrive, whatever the link and the disk do."""

import dataclasses
import itertools
import threading
from collections import defaultdict

import pytest

from watz_sdk.codes import Code
from watz_sdk.formats.mqtt import CHUNK_SIZE
from watz_sdk.formats.packing import pack


def offsets(fetches):
    return {fetch.offset // CHUNK_SIZE for fetch in list(fetches)}


def test_bundle_arrives_despite_lost_repeated_reordered_and_damaged_chunks(fleet):
    fleet.bring_online()
    fleet.held, fetches = True, fleet.received["fetch"]
    app = fleet.app("app exit 0", size=3 * CHUNK_SIZE)
    fleet.desire(1, app)
    fleet.wait_for(lambda: len(fetches) >= 4)
    first, *rest = (fleet.chunk(fetch) for fetch in fetches[:4])
    damaged = bytearray(first.packed)
    damaged[5000] ^= 1
    defects = [{"offset": 4096 * CHUNK_SIZE}, {"base": bytes(32)}]
    defects += [{"packed": p} for p in (pack(b"short"), pack(bytes(1 << 26)), bytes(damaged), b"?")]
    for chunk in (*(dataclasses.replace(first, **d) for d in defects), *reversed(rest), *rest):
        fleet.send("chunk", chunk.encode())
    fleet.wait_for(lambda: 0 in offsets(fetches[4:]))
    assert {entry.code for entry in fleet.reports_of(app)} == {Code.OK}

    fleet.send("chunk", dataclasses.replace(first, packed=pack(bytes(CHUNK_SIZE))).encode())
    assert "another hash" in fleet.wait_for_app(app, "fetching", Code.CODE_ALTERED).detail
    fleet.held = False
    fleet.wait_for_app(app, "exited")
    assert fleet.stored_bundles() == {app.bundle_hash.hex()}


@pytest.mark.parametrize("cause", ["link", "agent"])
def test_no_finished_chunk_is_fetched_again(fleet, cause):
    fleet.bring_online()
    fleet.held, fetches = True, fleet.received["fetch"]
    app = fleet.app("app exit 0", size=7 * CHUNK_SIZE)
    fleet.desire(1, app)
    fleet.wait_for(lambda: len(fetches) >= 4)
    for index in (0, 1, 3):
        fleet.send("chunk", fleet.chunk(fetches[index]).encode())
    fleet.wait_for(lambda: 6 in offsets(fetches))  # each finished chunk makes room for another

    fleet.link.cut()
    if cause == "agent":
        fleet.agent.kill()
        fleet.agent.wait()
        fleet.start_agent()
    fleet.wait_for(lambda: fleet.received["offline"])
    fetches.clear()
    fleet.held = False
    fleet.link.mend()
    fleet.wait_for_app(app, "exited")
    assert offsets(fetches) == {2, 4, 5, 6, 7}


def upgrade(fleet):
    fleet.bring_online()
    old, new = (fleet.app(f"app spin {n}", n, size=11 * CHUNK_SIZE, seed=1) for n in (1, 1000))
    fleet.install(old)
    fleet.received["fetch"].clear()
    return old, new


def test_upgrade_travels_as_a_delta(fleet):
    old, new = upgrade(fleet)
    before = fleet.link.bytes_down
    fleet.desire(2, new)
    fleet.wait_for_app(new, "running")
    assert {fetch.base for fetch in fleet.received["fetch"]} == {old.bundle_hash}
    assert fleet.link.bytes_down - before < new.bundle_size / 100


def test_damaged_base_gives_way_to_plain_chunks(fleet):
    old, new = upgrade(fleet)
    with (fleet.state_folder / "bundles" / old.bundle_hash.hex()).open("r+b") as base:
        base.seek(5 * CHUNK_SIZE + 99)
        base.write(b"damage")
    fleet.desire(2, new)
    fleet.wait_for_app(new, "running")
    plain = offsets(fetch for fetch in fleet.received["fetch"] if not fetch.base)
    assert 5 in plain and 0 not in plain


def test_download_waits_for_room_and_keeps_what_it_has(fleet):
    fleet.bring_online()
    fleet.held, fetches = True, fleet.received["fetch"]
    app = fleet.app("app exit 0", size=4 * CHUNK_SIZE)
    fleet.desire(1, app)
    fleet.wait_for(lambda: len(fetches) >= 4)
    fleet.send("chunk", fleet.chunk(fetches[0]).encode())
    fleet.wait_for(lambda: 4 in offsets(fetches))
    fleet.board.disk_full.touch()
    fleet.held, asked = False, len(fetches)
    fleet.wait_for_app(app, "fetching", Code.DISK_FULL)
    fleet.board.disk_full.unlink()
    fleet.wait_for_app(app, "exited")
    assert 0 not in offsets(fetches[asked:])


def test_board_converges_when_messages_are_dropped_doubled_and_reordered(fleet):
    fates = defaultdict(lambda: itertools.cycle(["late", "twice", "never", "once"]))
    late, lock, send = [], threading.Lock(), fleet.send

    def unreliably(subject, payload):
        with lock:
            fate = next(fates[subject])
            if fate == "late":
                late.append((subject, payload))
            elif fate != "never":
                for message in [(subject, payload)] * (1 + (fate == "twice")) + late:
                    send(*message)
                late.clear()

    fleet.bring_online()
    fleet.send = unreliably
    apps = [fleet.app(f"app spin {n}", n, size=2 * CHUNK_SIZE) for n in range(1, 7)]
    for sequence, app in enumerate(apps, 1):
        fleet.desire(sequence, app)
    fleet.wait_for(lambda: fleet.send("heard", b"") or fleet.reports_of(apps[-1]))
    fleet.wait_for_app(apps[-1], "running")
    sequences = [state.desired_sequence for state in fleet.received["state"]]
    assert sequences == sorted(sequences)
    assert fleet.stored_bundles() == {apps[-1].bundle_hash.hex()}
