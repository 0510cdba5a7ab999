"""What is being thrown away may be damaged or unreadable. It must take nothing else with it."""

import itertools

import pytest

from watz_sdk.codes import Code

from .harness import BLOCK, MIB, Volume, error_of
from .test_damage import data, slot_of, with_slot

KEPT = data(1, 3)
# Two direct blocks, one under an index, and one under two levels of index.
OFFSETS = [0, BLOCK, 2 * BLOCK, 200 * BLOCK]


def put_indexed(volume, path):
    volume.create(path)
    for offset in OFFSETS:
        volume.write(path, b"x", offset)


def commit(volume):
    """Returns the file, and the slots that this commit wrote."""
    before = volume.file.read_bytes()
    volume.sync()
    image = volume.file.read_bytes()
    slots = range(len(image) // BLOCK)
    return image, [s for s in slots if any(new := slot_of(image, s)) and new != slot_of(before, s)]


def restorer(volume):
    """Puts the volume back as it is now, record and all, but with the given file."""
    record = volume.file.with_name("test.record")
    saved = record.read_bytes()

    def restore(image):
        volume.file.write_bytes(image)
        record.write_bytes(saved)
        return Volume(volume.file.parent)

    return restore


def leave_garbage(volume):
    """Returns the room that is in use without it. The cache holds it all until the next commit."""
    volume.mount(cache=4 * MIB).put("kept", KEPT)
    volume.sync()
    used = volume.used()
    volume.link("kept", "tmp/link")
    volume.mkdir("tmp/d")
    put_indexed(volume, "tmp/d/f")
    # Enough for several buckets under an index, and for blocks of inodes with no live one.
    for n in range(50):
        volume.create(f"tmp/{n:0200}")
    put_indexed(volume, "nameless")
    volume.hold(volume.stat("nameless").inode)
    volume.unlink("nameless")
    return used


def test_damaged_leftovers_do_not_keep_a_volume_from_mounting(volume):
    used = leave_garbage(volume)
    image, slots = commit(volume)
    restore, with_garbage, fatal = restorer(volume), volume.used(), 0
    for slot in slots:
        with restore(with_slot(image, slot, bytes(BLOCK))) as damaged:
            if error_of(damaged.mount) or error_of(damaged.read, "kept"):
                fatal += 1
                continue
            assert damaged.names("tmp") == []
            damaged.write("kept", b"new")
            damaged.sync()
            assert damaged.mount().read("kept") == b"new" + KEPT[3:]
            assert damaged.names("tmp") == []
            assert used <= damaged.used() < with_garbage
    # The head, the slot map, the root's bucket and the block with the root's inode.
    assert (fatal, len(slots) > 20) == (4, True)


def test_a_failed_read_at_mount_drops_nothing_live_and_leaks_nothing(volume):
    used = leave_garbage(volume)
    image, _ = commit(volume)
    restore = restorer(volume)
    for request in itertools.count(1):
        with restore(image) as flaky:
            flaky.fault(request, int(Code.FAILED))
            error = error_of(flaky.mount)
            if flaky.meters().requests < request:
                break
            if not error:
                assert flaky.names("tmp") == []
                flaky.sync()
            assert flaky.mount().tree() == {"kept": (KEPT, 1)}
            assert flaky.used() == used
    assert request > 15


REMOVALS = {
    "unlink": ("unlink", "f"),
    "truncate": ("resize", "f", 0),
    "rename": ("rename", "other", "f"),
}


def with_damaged_index(volume):
    """Yields the volume with each index of the file `f` damaged in turn."""
    volume.put("other", b"")
    put_indexed(volume, "f")
    image, slots = commit(volume)
    restore, found = restorer(volume), 0
    for slot in slots:
        with restore(with_slot(image, slot, bytes(BLOCK))) as damaged:
            if error_of(damaged.mount) or error_of(damaged.stat, "f"):
                continue
            # These are holes, so only an index is read.
            if any(error_of(damaged.read, "f", 1, n * BLOCK) for n in (3, 199)):
                found += 1
                yield damaged
    assert found == 3


@pytest.mark.parametrize("removal", REMOVALS)
def test_a_file_with_a_damaged_index_can_be_removed(volume, removal):
    for damaged in with_damaged_index(volume):
        damaged.put("unsynced", KEPT)
        damaged.call(*REMOVALS[removal])
        damaged.sync()
        tree = damaged.mount().tree()
        assert tree.pop("unsynced") == (KEPT, 1)
        assert set(tree.values()) == {(b"", 1)}
        assert ("f" in tree) == (removal != "unlink")


def test_a_cut_inside_a_damaged_index_fails_and_changes_nothing(volume):
    for damaged in with_damaged_index(volume):
        blocks = 3 if error_of(damaged.read, "f", 1, 3 * BLOCK) else 199
        damaged.put("unsynced", KEPT)
        assert error_of(damaged.resize, "f", blocks * BLOCK) == "EIO"
        damaged.sync()
        assert damaged.mount().read("unsynced") == KEPT
        assert damaged.stat("f").size == OFFSETS[-1] + 1


def test_a_failed_read_of_an_unlinked_files_index_loses_and_leaks_nothing(volume):
    volume.put("kept", KEPT)
    used = volume.used()
    put_indexed(volume, "f")
    volume.sync()
    volume.mount().write("kept", b"new")
    volume.create("g")  # so that the index is all that is left to read
    volume.fault(1, int(Code.FAILED))
    volume.unlink("f")
    assert volume.used() > used
    volume.sync()
    assert volume.mount().tree() == {"kept": (b"new" + KEPT[3:], 1), "g": (b"", 1)}
    assert volume.used() == used
