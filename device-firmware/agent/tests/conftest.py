"""The agent's real programs on the host, with mock_tee.c as their TEE.

watzd is built for the host, with sanitizers. watzctl is the board's own, under qemu-aarch64.
"""

import shutil
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.formats import keys
from watz_sdk.paths import built

from .scripted_fleet import Fleet


def emulated(program):
    libraries = f"{built('mock-tee')}:{built('sysroot/usr/lib/aarch64-linux-gnu')}"
    emulator = [shutil.which("qemu-aarch64") or "qemu-aarch64", "-cpu", "cortex-a53"]
    emulator += ["-L", built("sysroot"), "-E", f"LD_LIBRARY_PATH={libraries}"]
    return [*emulator, built(f"linux/bin/{program}")]


class MockBoard:
    def __init__(self, folder):
        self.folder = folder
        self.fleet = FleetKeys(folder / "keys")
        self.fleet.create_missing(["127.0.0.1"])
        self.key = keys.point_of(keys.new_key())
        self.id = keys.device_id(self.key)
        self.tee = folder / "tee"
        self.tee.mkdir()
        self.tee.chmod(0o777)  # Under root, an app's process becomes another user.
        (self.tee / "identity").write_bytes(self.key + self.fleet.fleet_root_point)
        self.settings = folder / "watz.conf"
        self.settings.write_text(f"state = {folder}/state\n")
        self.disk_full = folder / "disk-full"
        self.processes = []

    def start(self, program, *arguments, variables=(), **options):
        command = [built("linux-tests/bin/watzd")] if program == "watzd" else emulated(program)
        argv = [*command, "--config", self.settings, *arguments]
        env = {"MOCK_TEE": self.tee, "DISK_FULL": self.disk_full, **dict(variables)}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.processes.append(subprocess.Popen(argv, env=env, **pipes | options))
        return self.processes[-1]

    def run(self, program, *arguments, input=b""):
        process = self.start(program, *arguments)
        stdout, stderr = process.communicate(input, timeout=60)
        return process.returncode, stdout.decode(), stderr.decode()

    def has_instance(self, app):
        """Looks at the lock without taking it, which could make a start fail."""
        if not (self.tee / app).exists():
            return False
        return f":{(self.tee / app).stat().st_ino} " in Path("/proc/locks").read_text()

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.01)
        return found


@pytest.fixture
def mock_board(tmp_path):
    board = MockBoard(tmp_path)
    yield board
    for process in board.processes:
        with process:
            process.terminate()


@pytest.fixture
def fleet(mock_board):
    with ExitStack() as stack:
        fleet = Fleet(mock_board, stack)
        yield fleet
        print(log := fleet.agent_log()[-20_000:])
        assert "Sanitizer" not in log and "runtime error" not in log
