"""Drives volume-runner: the real volume, door server and host record, under the sanitizers."""

import errno
import os
import resource
import subprocess
from collections import namedtuple

from watz_sdk.paths import built

BLOCK = 4096
MIB = 1 << 20
DIRECTORY, FILE, SYMLINK = 3, 4, 7

_ERRORS = {
    10: "EBUSY", 20: "EEXIST", 22: "EFBIG", 28: "EINVAL", 29: "EIO", 31: "EISDIR", 32: "ELOOP",
    33: "EMFILE", 37: "ENAMETOOLONG", 44: "ENOENT", 48: "ENOMEM", 51: "ENOSPC", 54: "ENOTDIR",
    55: "ENOTEMPTY", 63: "EPERM",
}  # fmt: skip

Status = namedtuple("Status", "inode type links size modified changed")
Meters = namedtuple("Meters", "requests blocks_read blocks_written anchors mapped")


class PowerCutError(Exception):
    pass


class Volume:
    """A failed call raises OSError, whose `partial` is what the call had produced by then."""

    def __init__(self, folder, cut_at=0, seed=0):
        folder.mkdir(exist_ok=True)
        self.file = folder / "volume"
        settings = {
            "LD_PRELOAD": str(built("volume-tests/power-cut.so")),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
            "POWER_CUT_SKIP_SYNC": "1",
            "POWER_CUT_SEED": str(seed),
        } | ({"POWER_CUT_AT": str(cut_at)} if cut_at else {})
        self._process = subprocess.Popen(
            [built("volume-tests/volume-runner"), folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate(timeout=60)
        assert self._process.returncode in (0, -9)

    def call(self, *words, data=b""):
        self._process.stdin.write(" ".join(map(str, words)).encode() + b"\n" + data)
        self._process.stdin.flush()
        if not (line := self._process.stdout.readline()):
            assert self._process.wait() == -9
            raise PowerCutError
        code, size = map(int, line.split())
        reply = self._process.stdout.read(size)
        if code:
            error = OSError(getattr(errno, _ERRORS[code]), f"{_ERRORS[code]} from {words}")
            error.partial = reply
            raise error
        return reply

    def __getattr__(self, command):
        return lambda *words: self.call(command, *words)

    def mount(self, quota=64 * MIB, cache=0, throw_away=False):
        """Forgets what was not synced. The default cache is the smallest, to be evicted from."""
        self.call("mount", quota, cache, int(throw_away))
        return self

    def write(self, path, data, offset=0):
        for start in range(0, len(data) or 1, MIB):
            piece = data[start : start + MIB]
            self.call("write", len(piece), offset + start, path, data=piece)

    def put(self, path, data):
        self.create(path)
        self.write(path, data)

    def read(self, path, size=4 * MIB, offset=0):
        return self.call("read", size, offset, path)

    def stat(self, path):
        return Status(*map(int, self.call("stat", path).split()))

    def used(self):
        return int(self.call("used"))

    def meters(self):
        return Meters(*map(int, self.call("meters").split()))

    def entries(self, path, position=0, most=10**9):
        lines = self.call("list", path, position, most).decode().splitlines()
        return [(int(after), int(kind), name) for after, kind, name in map(str.split, lines)]

    def names(self, path):
        return sorted(name for _, _, name in self.entries(path, position=2))

    def tree(self, path="."):
        """Everything but /tmp, as nested dicts of contents and link targets."""
        found = {}
        for _, kind, name in self.entries(path, position=2):
            inner = f"{path}/{name}"
            if kind == FILE:
                found[name] = (self.read(inner), self.stat(inner).links)
            elif kind == SYMLINK:
                found[name] = self.readlink(inner).decode()
            elif inner != "./tmp":
                found[name] = self.tree(inner)
        return found

    def limit_disk(self, size=resource.RLIM_INFINITY):
        resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def error_of(call, *arguments):
    """The name of the error that the call ends with, or None."""
    try:
        call(*arguments)
    except OSError as error:
        return errno.errorcode[error.errno]
    return None
