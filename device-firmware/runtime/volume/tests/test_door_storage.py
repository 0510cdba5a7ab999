import pytest

from watz_sdk.codes import Code

from .harness import BLOCK

READ, WRITE, WRITE_AND_SYNC, RESIZE = range(32, 36)
LIST, SLOTS_MAX = 64, 3 << 19


@pytest.mark.parametrize(
    ("kind", "value", "length", "slot", "code"),
    [
        (READ, 1, LIST, 1, Code.OK),
        (READ, 17, LIST, 1, Code.BAD_ARGUMENT),
        (READ, 1, LIST - 1, 1, Code.BAD_ARGUMENT),
        (READ, 1, LIST, SLOTS_MAX - 1, Code.FAILED),
        (WRITE, 2, LIST + BLOCK, 1, Code.BAD_ARGUMENT),
        (WRITE, 1 << 20, LIST, 1, Code.BAD_ARGUMENT),
        (WRITE_AND_SYNC, 1, LIST + BLOCK, SLOTS_MAX, Code.BAD_ARGUMENT),
        (RESIZE, SLOTS_MAX + 1, 0, 0, Code.BAD_ARGUMENT),
        (RESIZE + 1, 0, 0, 0, Code.BAD_ARGUMENT),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(volume, kind, value, length, slot, code):
    volume.sync()
    before = volume.file.read_bytes()
    assert int(volume.request(kind, value, length, slot)) == code
    assert volume.file.read_bytes() == before
