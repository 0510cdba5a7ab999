import subprocess
import sys
from pathlib import Path

import pytest

from watz_provisioning.processes import Daemon
from watz_sdk.errors import WatzError


def test_another_command_can_stop_what_one_started(tmp_path):
    start = (
        "import sys, pathlib; from watz_provisioning.processes import Daemon;"
        "Daemon('sleeper', pathlib.Path(sys.argv[1])).start(['sleep', '60'])"
    )
    subprocess.run([sys.executable, "-c", start, tmp_path], check=True)
    daemon = Daemon("sleeper", tmp_path)
    pid = daemon.pid
    try:
        assert Path(f"/proc/{pid}/comm").read_text() == "sleep\n"
        daemon.start(["sleep", "60"])
        assert daemon.pid == pid
    finally:
        daemon.stop()
    assert not daemon.running


def test_process_that_ignores_the_request_is_killed(tmp_path):
    daemon = Daemon("stubborn", tmp_path)
    daemon.start(["sh", "-c", "trap '' TERM; echo ready; exec sleep 60"])
    daemon.wait_until(lambda: "ready" in daemon.log_file.read_text())
    pid_file = (tmp_path / "stubborn.pid").read_text()
    daemon.stop(patience=0.1)
    (tmp_path / "stubborn.pid").write_text(pid_file)
    assert not daemon.running


def test_process_that_only_inherited_the_id_is_left_alone(tmp_path):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        try:
            (tmp_path / "old.pid").write_text(f"{bystander.pid} another-boot/1\n")
            assert not Daemon("old", tmp_path).running
            Daemon("old", tmp_path).stop()
            assert bystander.poll() is None
        finally:
            bystander.kill()


def test_early_end_is_reported_with_the_log(tmp_path):
    daemon = Daemon("quitter", tmp_path)
    daemon.start(["sh", "-c", "echo no such setting >&2"])
    with pytest.raises(WatzError, match="no such setting"):
        daemon.wait_until(lambda: False)
    with pytest.raises(WatzError, match="Could not start"):
        daemon.start([tmp_path / "missing"])
