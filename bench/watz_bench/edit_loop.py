"""How long a developer waits between saving a small C app and seeing its output."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from watz_bench.row import Row
from watz_sdk.errors import WatzError

_WATZ = Path(sys.executable).with_name("watz")
_ROUNDS = 9
_EDIT_GOAL_MS, _HELP_GOAL_MS = 1000, 150
_SECRET = ("--secret", "default=secret.txt")


class _Desk:
    """The app of `watz new`. Each edit is a new one, so no cache has its code."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._variables = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
        self.watz("new", "app")
        (folder / "secret.txt").write_text("a secret")
        self._source = (folder / "app/main.c").read_text()
        self._edits = 0

    def edit(self) -> str:
        """Return what the app now prints."""
        self._edits += 1
        mark = f"Edit {self._edits} received"
        (self._folder / "app/main.c").write_text(self._source.replace("Received", mark))
        return mark

    def start(self, *words: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [_WATZ, *words],
            cwd=self._folder,
            env=self._variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def watz(self, *words: str, expect: str = "") -> None:
        with self.start(*words) as process:
            output = process.communicate()[0]
        if process.returncode or expect not in output:
            raise WatzError(f"`watz {words[0]}` failed: {output}")


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory(prefix="watz-bench-") as folder:
        desk = _Desk(Path(folder))

        def build_then_run() -> None:
            mark = desk.edit()
            desk.watz("build", "app")
            desk.watz("run", "app/app.wasm", *_SECRET, expect=mark)

        run = _median_ms(lambda: desk.watz("run", "app", *_SECRET, expect=desk.edit()))
        optimised, watched = _median_ms(build_then_run), _watched_ms(desk)
        usage = _median_ms(lambda: desk.watz("--help"))
    return [
        Row("edit-loop", "ms", run, _EDIT_GOAL_MS, "the goal"),
        Row("edit-loop/watch", "ms", watched, _EDIT_GOAL_MS, "the goal"),
        Row("edit-loop/build-then-run", "ms", optimised, run, "`watz run DIR`"),
        Row("edit-loop/help", "ms", usage, _HELP_GOAL_MS, "the goal"),
    ]


def _watched_ms(desk: _Desk) -> float:
    with desk.start("run", "app", "--watch", *_SECRET) as process:

        def read_until(mark: str) -> None:
            for line in process.stdout or ():
                if mark in line:
                    return
                if "Ended" in line and "status 0" not in line:
                    break
            raise WatzError("The app failed under `watz run --watch`.")

        try:
            read_until("Ended")
            return _median_ms(lambda: read_until(desk.edit()))
        finally:
            process.terminate()


def _median_ms(job: Callable[[], None]) -> float:
    times = []
    for _ in range(_ROUNDS):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000
