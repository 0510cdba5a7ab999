"""A power cut at every write of an install, and of the confirmation or rollback that follows."""

import pytest

from watz_sdk.codes import Code
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.manifest import Health
from watz_sdk.formats.mqtt import CHUNK_SIZE

from .crash_states import Recorder, restore

OLD = "app spin 1"


def record(fleet, new, ending):
    def promises():
        phases = {entry.phase for entry in fleet.reports_of(new)}
        return phases & {ending}

    recorder = Recorder(fleet.state_folder, promises)
    tap = recorder.theirs.fileno()
    try:
        fleet.start_agent(variables={"WRITE_TAP": str(tap)}, pass_fds=[tap])
        fleet.wait_for(lambda: fleet.received["state"])
        fleet.desire(2, new)
        fleet.wait_for_app(new, ending)
        fleet.stop_agent()
    finally:
        fleet.agent.kill()
        recorder.finish()
    return recorder


def finished_offsets(state, bundle):
    """Those of the chunks that lie whole on the disk, with their hash or in the whole bundle."""
    name, starts = sha256(bundle).hex(), range(0, len(bundle), CHUNK_SIZE)
    file = next((content for path, content in state if path.stem == name), b"")
    pieces = {start: bundle[start : start + CHUNK_SIZE] for start in starts}
    return {
        start
        for start, piece in pieces.items()
        if file == bundle or (file.startswith(piece, start) and sha256(piece) in file)
    }


@pytest.mark.parametrize(
    ("script", "health", "ending"),
    [("app spin 2", Health(period=0), "running"), ("app trap 0", Health(60), "rolled_back")],
    ids=["confirm", "rollback"],
)
def test_every_cut_leaves_the_old_release_or_the_new_and_the_update_then_ends(
    fleet, script, health, ending
):
    fleet.bring_online()
    old = fleet.install(fleet.app(OLD))
    fleet.stop_agent()
    is_good = ending == "running"
    new = fleet.app(script, 2, size=CHUNK_SIZE + 1000 if is_good else 0, health=health)
    recorder, booted = record(fleet, new, ending), set()
    print(f"{recorder.writes} writes, {len(recorder.states)} states")
    assert recorder.writes >= 20 and {ending} in recorder.states.values()

    for state, promised in recorder.states.items():
        print({path.name[:12]: len(content) for path, content in sorted(state)})
        restore(fleet.state_folder, state)
        (fleet.board.tee / "app.starts").unlink()
        fleet.received.clear()
        fleet.link.cut()
        fleet.launch_refusal = Code.UNREACHABLE
        fleet.start_agent()
        (offline,) = fleet.wait_for(lambda: fleet.starts("app"))
        booted.add(offline)
        assert offline in ({script} if promised else {OLD, script}) if is_good else offline == OLD

        fleet.launch_refusal = Code.OK
        fleet.link.mend()
        report = fleet.wait_for_app(new, ending)
        kept = new if is_good else old
        assert report.actual_release == kept.release
        fleet.wait_for(lambda: fleet.starts("app")[-1:] == [script if is_good else OLD])
        assert fleet.stored_bundles() == {kept.bundle_hash.hex()}
        fleet.stop_agent()
        assert not promised or fleet.starts("app") == [offline]
        fetched = {fetch.offset for fetch in fleet.received["fetch"]}
        assert not fetched & finished_offsets(state, fleet.bundles[new.bundle_hash])
    assert booted == ({OLD, script} if is_good else {OLD})
