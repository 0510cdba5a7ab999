"""Runs a job again whenever a project's files change.

It polls, because a folder that a container mounts from macOS or Windows may send no events.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NoReturn

from watz_sdk.cli.main import exit_status_of
from watz_sdk.errors import WatzError
from watz_sdk.project import load_project

# Not every file, or an app whose output is kept in its folder would run for ever.
_SUFFIXES = (
    ".c",
    ".h",
    ".cc",
    ".cpp",
    ".cxx",
    ".hh",
    ".hpp",
    ".inc",
    ".rs",
    ".go",
    ".mod",
    ".toml",
)
_POLL_SECONDS = 0.05
_STOP_SECONDS = 20
_MOST_BUSY = 0.1  # the share of a CPU that polling may take in a large project

Snapshot = dict[str, tuple[int, int, int]]


def watch(source: Path, others: Sequence[Path], job: Callable[[], int]) -> NoReturn:
    """`source` is a project or a module. The job runs in a child, which a change ends."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    while True:
        roots = {source, *others, *_named_by(source)}
        before = _snapshot(roots)
        child = multiprocessing.get_context("fork").Process(target=_run, args=(job,))
        child.start()
        try:
            _wait_for_change(roots, before, child)
        finally:
            while child.is_alive():  # Python drops a signal that comes just as it forks
                child.terminate()
                child.join(_STOP_SECONDS)
        _say("A file changed. Running again.")


def _run(job: Callable[[], int]) -> NoReturn:
    # The parent hears Ctrl-C too, and then ends the child.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(exit_status_of(job))


def _wait_for_change(roots: set[Path], before: Snapshot, child: BaseProcess) -> None:
    seen, was_alive = before, True
    while True:
        start = time.monotonic()
        seen, last = _snapshot(roots), seen
        # An editor may save in several steps, so wait until the files are at rest.
        if seen == last != before:
            return
        if was_alive and not (was_alive := child.is_alive()):
            _say(f"Ended with status {child.exitcode}. Waiting for a change; Ctrl-C stops.")
        time.sleep(max(_POLL_SECONDS, (time.monotonic() - start) / _MOST_BUSY))


def _named_by(source: Path) -> list[Path]:
    """What a project uses from outside its folder."""
    try:
        project = load_project(source)
    except (WatzError, OSError):  # the job reports it
        return []
    used = [*project.sources, *project.include, *([project.module] if project.module else [])]
    inside = project.directory
    return [path for path in used if path == project.module or not path.is_relative_to(inside)]


def _snapshot(roots: set[Path]) -> Snapshot:
    found: Snapshot = {}
    for root in roots:
        for path in _files_under(root) if root.is_dir() else [str(root)]:
            with contextlib.suppress(OSError):
                status = Path(path).stat()
                found[path] = status.st_ino, status.st_size, status.st_mtime_ns
    return found


def _files_under(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if name.endswith(_SUFFIXES) and not name.startswith("."):
                yield f"{folder}/{name}"


def _say(text: str) -> None:
    print(f"watz: {text}", file=sys.stderr, flush=True)
