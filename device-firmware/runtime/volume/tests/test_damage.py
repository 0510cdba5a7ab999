"""Power cuts, and a Linux that changes what it keeps."""

import itertools
import random
import shutil

import pytest

from .harness import BLOCK, PowerCutError, Volume, error_of


def data(seed, blocks):
    return random.Random(seed).randbytes(int(blocks * BLOCK))


# Each of these ends with a commit. The large ones overflow the cache before it.
TRANSACTIONS = [
    [("mkdir", "d"), ("put", "d/big", data(1, 150)), ("put", "settings", b"one"), ("sync",)],
    [
        ("put", "settings.new", b"two"),
        ("put", "tmp/t", b"t"),
        ("rename", "settings.new", "settings"),
    ],
    [("write", "d/big", data(2, 70.5), 100), ("symlink", "d/big", "s"), ("sync",)],
    [*[("put", f"d/{n:0200}", b"%d" % n) for n in range(30)], ("link", "d/big", "l"), ("sync",)],
    [("resize", "l", 5000), ("unlink", "d/big"), ("put", "new", data(3, 90)), ("rename", "d", "e")],
]


def run(volume, transaction):
    for name, *arguments in transaction:
        getattr(volume, name)(*arguments)


def test_a_power_cut_at_every_write_leaves_the_last_commit_or_the_next(tmp_path):
    with Volume(tmp_path / "whole") as volume:
        states = [volume.mount().tree()]
        for transaction in TRANSACTIONS:
            run(volume, transaction)
            states.append(volume.tree())

    for moment in itertools.count(1):
        folder, finished = tmp_path / str(moment), 0
        with Volume(folder, cut_at=moment, seed=moment) as volume:
            try:
                volume.mount()
                for transaction in TRANSACTIONS:
                    run(volume, transaction)
                    finished += 1
                break
            except PowerCutError:
                pass
        with Volume(folder) as volume:
            found = volume.mount().tree()
            assert found in states[finished : finished + 2], moment
            assert volume.names("tmp") == []
            volume.put("after", data(4, 100))
            volume.sync()
            assert volume.mount().tree() == found | {"after": (data(4, 100), 1)}
        shutil.rmtree(folder)
    assert moment > 50


@pytest.fixture
def stored(volume):
    """The tree that the volume holds, and the file as it was one commit earlier."""
    volume.mkdir("d")
    volume.put("d/a-secret-name", data(1, 6))
    volume.put("b", b"a secret content" * 600)
    volume.sync()
    old = volume.file.read_bytes()
    volume.write("d/a-secret-name", data(2, 6))
    volume.sync()
    return volume.tree(), old


def reads_as(volume, image, tree):
    """True if all is well, False after EIO. Anything else, such as wrong data, fails the test."""
    volume.file.write_bytes(image)
    found = []
    error = error_of(lambda: found.append(volume.mount().tree()))
    assert (error, found) in ((None, [tree]), ("EIO", []))
    return error is None


def with_slot(image, slot, block):
    return image[: slot * BLOCK] + block + image[(slot + 1) * BLOCK :]


def slot_of(image, slot):
    return image[slot * BLOCK : (slot + 1) * BLOCK]


def slots_in_use(volume, image, tree):
    slots = range(len(image) // BLOCK)
    written = [slot for slot in slots if any(slot_of(image, slot))]
    return [s for s in written if not reads_as(volume, with_slot(image, s, bytes(BLOCK)), tree)]


@pytest.mark.parametrize("kind", ["changed", "swapped", "old", "truncated"])
def test_any_tampering_with_a_block_is_an_io_error(volume, stored, kind):
    tree, old = stored
    image = volume.file.read_bytes()
    slots = slots_in_use(volume, image, tree)

    assert reads_as(volume, image, tree)
    # With the head and the slot map, but without the inode map, which reading never needs.
    assert len(slots) == volume.used() // BLOCK + 2 - 1

    for slot, other in itertools.pairwise([*slots, slots[0]]):
        block = bytearray(slot_of(image, slot))
        block[slot * 131 % BLOCK] ^= 1
        tampered = {
            "changed": with_slot(image, slot, block),
            "swapped": with_slot(
                with_slot(image, slot, slot_of(image, other)), other, slot_of(image, slot)
            ),
            "old": with_slot(image, slot, slot_of(old, slot)),
            "truncated": image[: slot * BLOCK + 100],
        }[kind]
        assert reads_as(volume, tampered, tree) == (tampered == image)


def test_an_old_or_emptied_file_is_refused_and_never_reset(volume, stored):
    tree, old = stored
    image = volume.file.read_bytes()
    for replacement in (old, b"", bytes(len(image))):
        assert not reads_as(volume, replacement, tree)
        assert volume.file.read_bytes() == replacement
    assert reads_as(volume, image, tree)


def test_a_damaged_block_spoils_only_itself_and_can_be_overwritten(volume):
    volume.put("f", data(1, 40))
    volume.sync()
    image = volume.file.read_bytes()
    volume.file.write_bytes(with_slot(image, 25, bytes(BLOCK)))

    volume.mount()
    failed = [n for n in range(40) if error_of(volume.read, "f", BLOCK, n * BLOCK)]
    assert len(failed) == 1
    volume.write("f", slot_of(data(1, 40), failed[0]), failed[0] * BLOCK)
    volume.sync()
    assert volume.mount().read("f") == data(1, 40)


def test_linux_sees_no_name_no_content_and_no_two_blocks_alike(volume, stored):
    volume.put("zeros", bytes(50 * BLOCK))
    volume.sync()
    image = volume.file.read_bytes()
    blocks = [b for n in range(len(image) // BLOCK) if any(b := slot_of(image, n))]
    assert b"secret" not in image
    assert len(set(blocks)) == len(blocks) > 50
