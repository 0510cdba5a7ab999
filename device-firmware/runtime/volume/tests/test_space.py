import random

import pytest

from watz_sdk.codes import Code

from .harness import BLOCK, MIB, Volume, error_of

CHUNK = 16 * BLOCK


def chunk(number):
    return random.Random(number).randbytes(CHUNK)


def fill(volume, path):
    """Write until ENOSPC, and return all that was accepted."""
    volume.create(path)
    accepted = b""
    while True:
        try:
            volume.write(path, chunk(len(accepted)), len(accepted))
        except OSError as error:
            assert "ENOSPC" in error.strerror
            return accepted + chunk(len(accepted))[: int(error.partial)]
        accepted += chunk(len(accepted))


@pytest.mark.parametrize("limit", ["quota", "disk"])
def test_a_full_volume_loses_nothing_and_can_be_rewritten_and_emptied(volume, limit):
    quota = 3 * MIB if limit == "quota" else 64 * MIB
    volume.mount(quota)
    if limit == "disk":
        volume.limit_disk(3 * MIB + 100 * BLOCK)
    content = fill(volume, "f")
    assert 2.9 * MIB < len(content) <= 3 * MIB
    assert error_of(volume.create, "g") == error_of(volume.mkdir, "g") == "ENOSPC"
    volume.sync()

    assert volume.mount(quota).read("f") == content
    volume.write("f", content[::-1])
    volume.rename("f", "g")
    assert volume.mount(quota).read("g") == content[::-1]
    volume.unlink("g")
    assert len(fill(volume, "h")) >= len(content) - BLOCK


def test_a_volume_over_a_lowered_quota_can_be_read_and_emptied(volume):
    volume.put("f", bytes(2 * MIB))
    volume.sync()
    volume.mount(MIB)
    assert volume.read("f") == bytes(2 * MIB)
    assert error_of(volume.create, "g") == "ENOSPC"
    volume.resize("f", 0)
    volume.create("g")


def test_allocated_room_is_there_when_the_quota_is_used_up(volume):
    volume.mount(2 * MIB).create("f")
    volume.allocate("f", 0, MIB)
    fill(volume, "rest")
    volume.write("f", b"x" * MIB)
    assert volume.read("f") == b"x" * MIB


def test_freed_space_is_used_again_and_given_back(volume):
    volume.put("f", bytes(16 * MIB))
    volume.sync()
    for _ in range(5):
        volume.write("f", bytes(16 * MIB))
        assert volume.file.stat().st_size < 28 * MIB
    volume.unlink("f")
    for _ in range(2):
        volume.mkdir("d")
        volume.rmdir("d")
        volume.sync()
    assert volume.file.stat().st_size < 11 * MIB


def test_a_volume_of_several_groups_stays_within_its_cache(volume):
    volume.mount(200 * MIB, cache=MIB).create("f")
    for number in range(140):
        volume.write("f", bytes([number]) * MIB, number * MIB)
    volume.sync()
    written = volume.meters()
    assert written.blocks_written < 1.03 * 140 * MIB / BLOCK
    assert written.mapped <= MIB

    volume.mount(200 * MIB, cache=MIB)
    for number in range(140):
        assert volume.read("f", MIB, number * MIB) == bytes([number]) * MIB
    assert volume.meters().requests - written.requests < 140 * MIB / BLOCK / 12
    volume.resize("f", MIB)
    for _ in range(2):
        volume.write("f", b"x" * MIB)
        volume.create("g")
        volume.unlink("g")
        volume.sync()
    assert volume.file.stat().st_size < 12 * MIB
    assert volume.mount().read("f") == b"x" * MIB


def test_a_small_sync_is_one_request_and_one_record_and_an_idle_one_is_free(volume):
    volume.put("f", bytes(MIB))
    volume.sync()
    volume.write("f", b"x", 200 * BLOCK)
    before = volume.meters()
    volume.sync()
    volume.read("f", 1, 200 * BLOCK)
    volume.sync()
    after = volume.meters()
    assert (after.requests - before.requests, after.anchors - before.anchors) == (1, 1)


def test_a_throw_away_volume_writes_no_record(volume):
    volume.mount(throw_away=True).put("f", chunk(1) * 40)
    volume.rename("f", "g")
    volume.sync()
    assert volume.read("g") == chunk(1) * 40
    assert volume.meters().anchors == 0


@pytest.mark.parametrize("code", [Code.TOO_LARGE, Code.FAILED], ids=["full", "failed"])
def test_a_refused_request_never_harms_what_was_synced(tmp_path, code):
    old, new = chunk(1) * 6, chunk(2) * 6
    for request in range(1, 1000):
        with Volume(tmp_path / str(request)) as volume:
            volume.mount().put("f", old)
            volume.sync()
            before = volume.meters().requests
            volume.fault(request, int(code))
            error = error_of(volume.write, "f", new) or error_of(volume.sync)
            if volume.meters().requests - before < request:
                break
            volume.fault(0, 0)
            # A full disk can be waited out. After any other failure, a sync can't be trusted.
            retried = error_of(volume.write, "f", new) or error_of(volume.sync)
            assert retried is None or (code, error, retried) == (Code.FAILED, "EIO", "EIO")
            assert volume.mount().read("f") == (old if retried else new)
    assert request > 6
