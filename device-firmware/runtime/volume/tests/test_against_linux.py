"""Random calls give the same results on the volume as on the host's own file system."""

import os
import random
import shutil
from pathlib import Path

import pytest

from .harness import BLOCK, DIRECTORY, FILE, error_of

NAMES = ["a", "b", "c", "long" * 63]
# Around the ends of a block, of the direct blocks and of the first index.
EDGES = [0, BLOCK, 2 * BLOCK, 130 * BLOCK, 258 * BLOCK]


class Linux:
    """The calls of the volume's harness, in the current folder."""

    mkdir, rmdir, unlink, rename = os.mkdir, os.rmdir, os.unlink, os.rename
    symlink, resize = os.symlink, os.truncate

    def create(self, path):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL))

    def link(self, old, new):
        os.link(old, new, follow_symlinks=False)

    def write(self, path, data, offset):
        with Path(path).open("r+b") as file:
            os.pwrite(file.fileno(), data, offset)

    def read(self, path, size, offset):
        with Path(path).open("rb") as file:
            return os.pread(file.fileno(), size, offset)

    def tree(self, folder=Path()):
        return {path.name: self._content(path) for path in folder.iterdir()}

    def _content(self, path):
        if path.is_symlink():
            return str(path.readlink())
        return self.tree(path) if path.is_dir() else (path.read_bytes(), path.stat().st_nlink)


def random_call(rng):
    existing = sorted(Path().glob("**/*"))

    def path():
        if existing and rng.random() < 0.5:
            return str(rng.choice(existing))
        near = rng.choice([Path(), *(path for path in existing if len(path.parts) < 4)])
        return str(near / rng.choice(NAMES))

    def place():
        return max(0, rng.choice(EDGES) + rng.choice([0, rng.randint(-BLOCK, BLOCK)]))

    def size():
        return rng.choice([1, 100, BLOCK, rng.randrange(1, 80 * BLOCK)])

    return rng.choice(
        [
            *[lambda: ("write", path(), rng.randbytes(size()), place())] * 5,
            *[lambda: ("read", path(), size(), place())] * 3,
            *[lambda: ("create", path())] * 3,
            *[lambda: ("rename", path(), path())] * 2,
            *[lambda: ("unlink", path())] * 2,
            lambda: ("resize", path(), place()),
            *[lambda: ("mkdir", path())] * 2,
            lambda: ("rmdir", path()),
            lambda: ("link", path(), path()),
            lambda: ("symlink", rng.choice([path(), *NAMES]), path()),
        ]
    )()


def outcome(system, name, *arguments):
    result = []
    error = error_of(lambda: result.append(getattr(system, name)(*arguments)))
    # A cycle of long links outgrows the volume's room for a path before it has made 40 turns.
    return "ELOOP" if error == "ENAMETOOLONG" else error or result[0] or b""


def remove_all(volume, folder):
    for _, kind, name in volume.entries(folder, position=2):
        if kind != DIRECTORY:
            volume.unlink(f"{folder}/{name}")
        elif name != "tmp":
            remove_all(volume, f"{folder}/{name}")
            volume.rmdir(f"{folder}/{name}")


@pytest.mark.parametrize("seed", range(8))
def test_random_calls_match_linux(volume, tmp_path, monkeypatch, seed):
    (tmp_path / "linux").mkdir()
    monkeypatch.chdir(tmp_path / "linux")
    rng, linux, empty = random.Random(seed), Linux(), volume.used()
    succeeded = set()

    for step in range(1500):
        call = random_call(rng)
        expected, got = outcome(linux, *call), outcome(volume, *call)
        if call[0] == "rename" and isinstance(expected, str):
            # Where two errors apply, POSIX allows either.
            assert isinstance(got, str), (step, call)
        else:
            assert got == expected, (step, call[:2])
        if isinstance(got, bytes):
            succeeded.add(call[0])
        if rng.random() < 0.01:
            volume.sync()
            volume.mount(cache=rng.choice([0, 4 << 20]))
            assert volume.tree() == linux.tree()

    assert len(succeeded) == 10
    assert volume.tree() == linux.tree()
    remove_all(volume, ".")
    assert volume.used() == empty
    shutil.rmtree(tmp_path / "linux")


def test_a_sparse_file_costs_only_its_blocks(volume):
    places = [0, 1 << 20, 1 << 28, 1 << 34, (1 << 40) - 5]
    volume.create("f")
    for place in places:
        volume.write("f", b"%05d" % (place % 99991), place)
    volume.sync()
    volume.mount()

    assert volume.stat("f")[1:4] == (FILE, 1, 1 << 40)
    for place in places:
        assert volume.read("f", 6, place).rstrip(b"\0") == b"%05d" % (place % 99991)
    assert volume.used() < 24 * BLOCK
    assert error_of(volume.write, "f", b"x", 1 << 40) == "EFBIG"
