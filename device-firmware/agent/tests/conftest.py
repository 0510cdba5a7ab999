"""The agent's real programs on the host: under qemu-aarch64, with mock_tee.c as their TEE."""

import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.formats import keys
from watz_sdk.paths import built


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
        self.processes = []

    def start(self, program, *arguments, **options):
        libraries = f"{built('mock-tee')}:{built('sysroot/usr/lib/aarch64-linux-gnu')}"
        emulator = [shutil.which("qemu-aarch64") or "qemu-aarch64", "-cpu", "cortex-a53"]
        emulator += ["-L", built("sysroot"), "-E", f"LD_LIBRARY_PATH={libraries}"]
        # watzd starts itself again by its own name, which must therefore lead through QEMU too.
        script = self.settings.with_name(f"start-{len(self.processes)}") / program
        script.parent.mkdir(exist_ok=True)
        command = shlex.join(map(str, [*emulator, "-0", script, built(f"linux/bin/{program}")]))
        script.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        script.chmod(0o755)
        argv = [script, "--config", self.settings, *arguments]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.processes.append(subprocess.Popen(argv, env={"MOCK_TEE": self.tee}, **pipes | options))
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
            time.sleep(0.02)
        return found


@pytest.fixture
def mock_board(tmp_path):
    board = MockBoard(tmp_path)
    yield board
    for process in board.processes:
        with process:
            process.terminate()
