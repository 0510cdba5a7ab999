"""Every state in which a power cut could leave watzd's folder, as write_tap.c lets us see.

The model is harsher than ext4. Each folder is as it was at any time since its own last sync. A file
that has changed since its last sync has the old content or the new, or either half of the change
with the other half missing.
"""

import itertools
import os
import socket
import struct
import threading

FOLDERS = (".", "apps", "trials", "bundles")


class Recorder:
    def __init__(self, folder, promises):
        """`promises()` is what the board has told the world, which a cut must not take back."""
        self.states = {}  # each is a set of (path, content), with the promises that bind it
        self.writes = 0
        self._folder, self._promises = folder, promises
        self._files = {}  # kept open, so that no inode is used again
        self._ours, self.theirs = socket.socketpair()
        self._listings = {name: [self._list(name)] for name in FOLDERS}
        self._synced = {inode: self._read(inode) for inode in self._files}
        self._thread = threading.Thread(target=self._follow)
        self._thread.start()

    def finish(self):
        """Once watzd has ended."""
        self.theirs.close()
        self._thread.join()
        self._ours.close()
        for name in FOLDERS:
            assert self._list(name) == self._listings[name][-1], "a change has escaped the tap"
        self._note_states()
        for file in self._files.values():
            os.close(file)

    def _follow(self):
        while told := self._ours.recv(8, socket.MSG_WAITALL):
            self.writes += 1
            self._note_states()  # the last moment before this write, for the sake of promises
            self._take_write(*struct.unpack("=Q", told))
            self._note_states()
            self._ours.send(b"!")

    def _take_write(self, synced):
        for name, listings in self._listings.items():
            if (listing := self._list(name)) != listings[-1]:
                listings.append(listing)
            if synced == (self._folder / name).stat().st_ino:
                del listings[:-1]
        if synced in self._files:
            self._synced[synced] = self._read(synced)

    def _list(self, name):
        files = {
            path: path.stat().st_ino for path in (self._folder / name).iterdir() if path.is_file()
        }
        for path, inode in files.items():
            if inode not in self._files:
                self._files[inode] = os.open(path, os.O_RDONLY)
        return files

    def _read(self, inode):
        return os.pread(self._files[inode], 1 << 24, 0)

    def _note_states(self):
        promises = self._promises()
        versions = {i: list(_torn(self._synced.get(i, b""), self._read(i))) for i in self._files}
        for listings in itertools.product(*self._listings.values()):
            names = {path: inode for listing in listings for path, inode in listing.items()}
            inodes = sorted(set(names.values()))
            for contents in itertools.product(*(versions[inode] for inode in inodes)):
                content = dict(zip(inodes, contents, strict=True))
                state = frozenset((path, content[inode]) for path, inode in names.items())
                self.states.setdefault(state, set()).update(promises)


def restore(folder, state):
    for name in FOLDERS:
        for path in filter(os.path.isfile, (folder / name).iterdir()):
            path.unlink()
    for path, content in state:
        path.write_bytes(content)


def _torn(old, new):
    yield old
    if new == old:
        return
    yield new
    blank = old[: len(new)].ljust(len(new), b"\0")
    difference = int.from_bytes(blank) ^ int.from_bytes(new)
    if difference:
        first = len(new) - (difference.bit_length() + 7) // 8
        last = len(new) - (difference & -difference).bit_length() // 8
        middle = first + (min(last, first + 65536) - first) // 2
        yield new[:middle] + old[middle : len(new)]
        yield blank[:middle] + new[middle:]
