"""What an app publishes reaches its readers once and in order. Root cannot read or forge it."""

import dataclasses
import hashlib

import pytest

from watz_provisioning.dev_fleet import wait_for
from watz_sdk.cli.main import main
from watz_sdk.formats.keys import new_key, point_of
from watz_sdk.formats.publication import Publication

from .harness import Bench, approve, c_app, flip, unique


@pytest.fixture(scope="module")
def online(fleet, client, small_firmware):
    """A board whose agent runs."""
    board = fleet.board("publishing")
    board.power_on(small_firmware.chain, fleet.site())
    bench = Bench(board, fleet.keys)
    client.endorse(bench.public_key)
    yield bench
    board.power_off()


@pytest.fixture
def approved(client, app):
    approve(client, c_app("publisher"), app)
    return app


def publish(bench, app, *arguments, wasm=None):
    return bench.run(wasm or c_app("publisher"), *arguments, app=app).stdout.decode()


def readings(count):
    return [f"private reading {number}" for number in range(count)]


def waiting(bench, app, number):
    path = f"/data/watz/volumes/{app}/outbox-{number}"
    return bench.board.run("cat", path).stdout


def phase_of(client, bench, app):
    return client.device(bench.id)["apps"].get(app, {}).get("phase")


def smuggle(bench, app, publications):
    """As root can: put files in the app's outbox, and wait until the agent has sent them."""
    folder = f"/data/watz/volumes/{app}"
    for number, publication in enumerate(publications, 1):
        bench.board.put(f"{folder}/smuggled-{number}", publication)
    bench.shell(f"""cd {folder}; killall -STOP watzd
        for file in smuggled-*; do mv $file outbox-${{file#*-}}; done; killall -CONT watzd""")
    wait_for("the outbox to empty", lambda: "outbox" not in bench.shell(f"ls {folder}"))


def test_a_pushed_apps_results_reach_its_reader_with_their_origin(client, online, new_reader, app):
    reader = new_reader(app)
    pushed = client.push(c_app("publisher"), app, online.id, ["100"])
    messages = reader.take(100)
    assert [(m["number"], m["data"]) for m in messages] == list(enumerate(readings(100)))
    origins = {(m["device"], m["app"], m["release"], m["wasm_hash"]) for m in messages}
    wasm_hash = hashlib.sha256(c_app("publisher")).hexdigest()
    assert origins == {(online.id, app, pushed["release"], wasm_hash)}


def test_a_reader_gets_only_its_own_app_and_nothing_once_removed(
    client, online, new_reader, approved
):
    other = unique("other")
    approve(client, c_app("publisher"), other)
    removed, others = new_reader(approved), new_reader(other)
    assert main(["reader", "remove", approved, client.readers(approved)[0]["id"]]) == 0
    kept = new_reader(approved)

    publish(online, approved, 2)
    assert kept.readings(2) == readings(2)
    publish(online, other, 1)
    assert others.take(1)[0]["app"] == other
    assert removed._messages.empty()


def test_results_wait_unreadable_on_disk_through_a_reboot_and_the_queue_is_bounded(
    fleet, client, new_board, small_firmware, new_reader, approved
):
    board, reader = new_board(), new_reader(approved)
    board.power_on(small_firmware.chain, fleet.site(runs_agent=False))
    bench = Bench(board, fleet.keys)
    client.endorse(bench.public_key)
    assert publish(bench, approved, 1, 16385) == "too_large 0\n"
    assert publish(bench, approved, 2000) == "queue_full 1024\n"
    assert (
        bench.shell(f"cat /data/watz/volumes/*/* | strings | grep -c {approved}") == "1024\n"
    )  # in its evidence
    assert bench.shell("cat /data/watz/volumes/*/* | strings | grep reading | wc -l") == "0\n"
    board.power_off()

    board.power_on(small_firmware.chain, fleet.site())
    assert reader.readings(1024) == readings(1024)


def test_results_wait_for_a_first_reader_and_hold_up_no_other_app(
    client, online, new_reader, approved
):
    other = unique("other")
    approve(client, c_app("publisher"), other)
    others = new_reader(other)
    publish(online, approved, 2)
    publish(online, other, 1)
    assert others.readings(1) == readings(1)

    reader = new_reader(approved)
    online.shell("killall watzd")  # or it would try again only in a minute
    assert reader.readings(2) == readings(2)


def test_the_largest_results_arrive_whole(online, new_reader, approved):
    reader = new_reader(approved)
    assert publish(online, approved, 3, 16384) == "ok 3\n"
    assert reader.readings(3) == [reading.ljust(16384, "\0") for reading in readings(3)]


def test_root_cannot_forge_change_replay_or_move_a_result(small, online, new_reader, approved):
    reader = new_reader(approved)
    publish(small, approved, 1)
    another_boards = waiting(small, approved, 1)
    online.shell("killall -STOP watzd")
    publish(online, approved, 2)
    first, second = (waiting(online, approved, number) for number in (1, 2))
    online.shell(f"rm /data/watz/volumes/{approved}/outbox-*; killall -CONT watzd")

    genuine = Publication.decode(second)
    forgeries = [
        flip(second, -20),
        dataclasses.replace(genuine, number=7).encode(),
        dataclasses.replace(genuine, sender=point_of(new_key())).encode(),
        dataclasses.replace(genuine, evidence=flip(genuine.evidence, 80)).encode(),
        another_boards,
        b"not a publication",
    ]
    smuggle(online, approved, [*forgeries, first, first])
    smuggle(online, approved, [first, second])
    publish(online, approved, 1)
    assert [message["number"] for message in reader.take(3)] == [0, 1, 0]


def test_a_release_that_is_not_approved_publishes_nothing(online, new_reader, approved):
    reader = new_reader(approved)
    assert publish(online, approved, 3, wasm=c_app("publisher", flags=("-O1",))) == "ok 3\n"
    publish(online, approved, 1)
    assert reader.take(1)[0]["wasm_hash"] == hashlib.sha256(c_app("publisher")).hexdigest()


def test_an_apps_process_holds_nothing_of_the_agents_memory(client, online, app):
    marker = "a word for another app"
    other = unique("other")
    client.push(c_app("hello"), other, online.id, [marker])
    wait_for("it to end", lambda: phase_of(client, online, other) == "exited")
    client.push(c_app("unsynced"), app, online.id, ["sleep"])
    wait_for("the app to start", lambda: client.logs(app))
    found = online.shell(f"""for pid in $(pidof watzd); do
            range=$(sed -n 's/ .*\\[heap\\]//p' /proc/$pid/maps)
            from=$((0x${{range%-*}} / 4096)) to=$((0x${{range#*-}} / 4096))
            echo $(stat -c %u /proc/$pid/cwd/) $(dd if=/proc/$pid/mem bs=4096 skip=$from \
                count=$((to - from)) 2>/dev/null | strings | grep -qF '{marker}' && echo holds)
        done""")
    tunnel = "0"  # which may hold it too
    assert set(found.splitlines()) - {tunnel} == {"0 holds", "65534"}


def test_an_operator_resets_one_boards_volume(client, online, operator, app):
    def starts():
        return "".join(entry["text"] for entry in client.logs(app)).split()

    for count in (1, 2):
        client.push(c_app("count_starts"), app, online.id)
        wait_for("the app to start", lambda count=count: len(starts()) == count)
    reset = ["volume", "reset", app, "--device", online.id]
    assert main(reset) == 1
    assert main([*reset, "--yes"]) == 0
    wait_for("the app to start again", lambda: len(starts()) == 3)
    client.push(c_app("count_starts"), app, online.id)
    wait_for("the next release to start", lambda: len(starts()) == 4)
    assert starts() == ["1", "2", "1", "2"]
