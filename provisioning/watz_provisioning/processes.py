"""A process that outlives the command that started it, and that any later command can stop."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from watz_sdk.errors import WatzError

_POLL_SECONDS = 0.02


class Daemon:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.log_file = folder / f"{name}.log"
        self._pid_file = folder / f"{name}.pid"

    @property
    def pid(self) -> int | None:
        """The process id, if the process that we started is still alive."""
        try:
            pid, birth = self._pid_file.read_text().split()
            return int(pid) if _birth_of(int(pid)) == birth else None
        except (FileNotFoundError, ValueError):
            return None

    @property
    def running(self) -> bool:
        return self.pid is not None

    def start(
        self, argv: Sequence[str | Path], env: Mapping[str, str] | None = None, **options: Any
    ) -> None:
        """Start it unless it runs. `env` and `options` are those of `subprocess.Popen`."""
        if self.running:
            return
        self.log_file.parent.mkdir(parents=True, exist_ok=True)
        with self.log_file.open("ab") as log:
            try:
                child = subprocess.Popen(
                    argv,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    **options,
                )
            except OSError as error:
                raise WatzError(
                    f"Could not start {argv[0]}: {error.strerror}. Run `make setup`."
                ) from None
        self._pid_file.write_text(f"{child.pid} {_birth_of(child.pid) or 'ended'}\n")
        threading.Thread(target=child.wait, daemon=True).start()  # leaves no zombie

    def wait_until(self, ready: Callable[[], bool], timeout: float = 60) -> None:
        """Return once `ready()` holds; fail, with the log's end, if the process ends first."""
        deadline = time.monotonic() + timeout
        while not ready():
            if not self.running:
                raise WatzError(f"{self.name} stopped. {self._log_tail()}")
            if time.monotonic() > deadline:
                raise WatzError(f"{self.name} was not ready in {timeout:g} s. {self._log_tail()}")
            time.sleep(_POLL_SECONDS)

    def stop(self, request: signal.Signals = signal.SIGTERM, patience: float = 10) -> None:
        """Ask it to end; after `patience` seconds, kill it with its process group."""
        if (pid := self.pid) is not None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, request)
                if not self._ends_within(patience):
                    os.killpg(pid, signal.SIGKILL)
            if not self._ends_within(10):
                raise WatzError(f"{self.name} (process {pid}) does not end. Try again later.")
        self._pid_file.unlink(missing_ok=True)

    def _ends_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self.running:
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_SECONDS)
        return True

    def _log_tail(self) -> str:
        with self.log_file.open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 2000))
            lines = log.read().decode(errors="replace").splitlines()[-8:]
        return "\n".join([f"The end of {self.log_file}:", *lines])


def _birth_of(pid: int) -> str | None:
    """Boot and start time, which tell a live process from a later one with the same id."""
    try:
        status = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    state, threads, start_time = status[0], int(status[17]), int(status[19])
    # The first thread can be a zombie while others still hold files and ports.
    if state in (b"Z", b"X") and threads <= 1:
        return None
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()}/{start_time}"
