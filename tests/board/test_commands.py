"""The commands, as a user types them."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from watz_provisioning.dev_fleet import DevFleet, wait_for
from watz_sdk.paths import SOURCE_ROOT, built

from .harness import TRAPPED, c_app, wat_app

WATZ = Path(sys.executable).with_name("watz")
CONCLUSION = r"(\d+) of 30 samples classified correctly inside the TEE"


class Shell:
    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        self.env = os.environ | {"WATZ_HOME": str(self.home), "TMPDIR": str(folder)}

    def run(self, *words, stdin=b""):
        options = {"env": self.env, "cwd": self.folder, "input": stdin, "timeout": 600}
        return subprocess.run([WATZ, *words], capture_output=True, check=False, **options)

    def output(self, *words):
        result = self.run(*words)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode()

    def dev_up(self, boards):
        self.output("dev", "up", "--boards", str(boards))
        self.env |= dict(re.findall(r"export (\w+)=(.*)", self.output("dev", "env")))

    def devices(self):
        return {
            device["name"]: device for device in json.loads(self.output("device", "list", "--json"))
        }

    def processes(self):
        """Those that write to a file in this folder."""
        outputs = (os.path.realpath(link) for link in Path("/proc").glob("[0-9]*/fd/1"))
        return [output for output in outputs if output.startswith(f"{self.folder}/")]


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    DevFleet(shell.home).down()


def test_the_demo_tells_its_story_and_leaves_nothing_behind(shell):
    lines = shell.output("demo").splitlines()
    assert any("refused: device_not_endorsed" in line for line in lines)
    assert int(re.fullmatch(CONCLUSION, lines[-1])[1]) >= 27
    assert shell.processes() == []
    assert list(shell.folder.iterdir()) == []


def test_a_dev_fleet_runs_genann_on_every_board_and_comes_back_after_a_restart(shell):
    shell.dev_up(2)
    before = shell.devices()
    assert {name: device["status"] for name, device in before.items()} == dict.fromkeys(
        ["board-1", "board-2"], "online"
    )

    shell.output("build", SOURCE_ROOT / "examples/genann", "-o", "genann.wasm")
    shell.output("secret", "set", "genann", "default", built("examples/genann/model.txt"))
    shell.output("push", "genann.wasm", "--app", "genann", "--to", "all", "--wait")

    def conclusions():
        return len(re.findall(CONCLUSION, shell.output("logs", "genann")))

    wait_for("both boards' results", lambda: conclusions() == 2)
    (shell.folder / "readings.csv").write_text("5.1,3.5,1.4")
    shell.output("dev", "feed", "readings.csv")
    wait_for("both to read it", lambda: shell.output("logs", "genann").count("3 numbers") == 2)
    assert shell.processes() != []
    shell.output("dev", "down")
    assert shell.processes() == []

    shell.dev_up(1)
    assert shell.devices()["board-1"]["id"] == before["board-1"]["id"]
    wait_for("the app to start again at boot", lambda: conclusions() == 3)

    (shell.folder / "hello.wasm").write_bytes(c_app("hello"))
    data = random.Random(1).randbytes(300_000)
    result = shell.run("run", "hello.wasm", "--on", "board", "--", "-x", "två ord", stdin=data)
    assert result.returncode == 0
    assert result.stdout == "argument -x\nargument två ord\n".encode() + data


def test_a_pushed_release_replaces_one_that_spins_and_its_failure_is_rolled_back(shell):
    shell.dev_up(1)
    (shell.folder / "spin.wasm").write_bytes(
        wat_app('(module (func (export "_start") (loop (br 0))))')
    )
    (shell.folder / "hello.wasm").write_bytes(c_app("hello"))
    push = ["--app", "app", "--to", "board-1", "--wait"]

    shell.output("push", "spin.wasm", *push)
    assert shell.devices()["board-1"]["apps"]["app"]["phase"] == "running"
    failed = shell.run("push", "hello.wasm", *push, "--env", "STATUS=7", "--", "second")
    assert failed.returncode == 1
    for words in (b"rolled back", b"exit status 7", b"argument second"):
        assert words in failed.stderr
    wait_for("its output", lambda: "argument second" in shell.output("logs", "app"))
    wait_for("the old one", lambda: shell.devices()["board-1"]["apps"]["app"]["phase"] == "running")
    for action, phase in (("stop", "stopped"), ("restart", "running")):
        shell.output("app", action, "app", "--to", "board-1", "--wait")
        assert shell.devices()["board-1"]["apps"]["app"]["phase"] == phase
    shell.output("app", "remove", "app", "--to", "board-1", "--wait")
    assert shell.devices()["board-1"]["apps"] == {}


def test_run_boots_a_board_when_no_fleet_is_up_and_a_trap_exits_134(shell):
    (shell.folder / "trap.wasm").write_bytes(
        wat_app('(module (func (export "_start") unreachable))')
    )
    result = shell.run("run", "trap.wasm", "--on", "board", "--memory", "64MiB")
    assert result.returncode == TRAPPED
    assert b"trapped: unreachable" in result.stderr
    assert shell.processes() == []


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["dev", "env"], "watz dev up"),
        (["dev", "up", "--boards", "-1"], "from 0 to"),
        (["run", "missing.wasm", "--on", "board"], "No such file"),
        (["bench", "nothing"], "kernels"),
    ],
)
def test_a_mistake_gets_one_message(shell, words, advice):
    result = shell.run(*words)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1 and advice in result.stderr.decode()
