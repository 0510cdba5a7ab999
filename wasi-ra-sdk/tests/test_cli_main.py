import argparse
import errno
import importlib
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from watz_sdk.cli.examples import FIRST_STEPS
from watz_sdk.cli.main import COMMANDS, main
from watz_sdk.errors import WatzError


@pytest.fixture
def install(monkeypatch):
    """Put a function behind a command's name."""

    def install(name, run, **attributes):
        def configure(parser):
            parser.add_argument("--option")

        module = SimpleNamespace(configure=configure, run=run, __spec__=None, **attributes)
        monkeypatch.setitem(sys.modules, COMMANDS[name][0], module)

    return install


def test_help_lists_every_command_and_imports_none():
    command = [sys.executable, "-X", "importtime", "-c"]
    program = "from watz_sdk.cli.main import main; main(['--help'])"
    result = subprocess.run([*command, program], capture_output=True, text=True, check=True)
    assert all(f"    {name}" in result.stdout for name in COMMANDS)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    ours = {name for name in imported if name.startswith("watz")}
    assert ours and not ours & {module for module, _ in COMMANDS.values()}
    assert not imported & {"httpx", "cryptography", "argcomplete"}


@pytest.mark.parametrize(
    "words", [[], ["nothing"], ["--nothing"], ["--", "build"], ["build", "-x"]]
)
def test_wrong_usage_exits_2(words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    assert "usage: watz" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "attributes"), [("run", {}), ("push", {}), ("logs", {"TAKES_APP_ARGUMENTS": True})]
)
def test_words_after_two_dashes_go_to_the_app(install, name, attributes):
    seen = []
    install(name, lambda args: seen.append(args) or 7, **attributes)
    assert main([name, "--option", "a", "--", "--option", "--", "-h"]) == 7
    assert (seen[0].option, seen[0].app_arguments) == ("a", ["--option", "--", "-h"])


def test_other_commands_refuse_app_arguments(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["build", "--", "x"])
    assert "no arguments after `--`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (WatzError("No. Do this."), 1, "No. Do this."),
        (OSError(errno.ENOENT, "No such file", "a.wasm"), 1, "a.wasm: No such file"),
        (TimeoutError(), 1, "TimeoutError"),
        (KeyboardInterrupt(), 130, "Interrupted."),
    ],
)
def test_failure_is_one_message(install, capsys, error, status, message):
    def run(args):
        raise error

    install("logs", run)
    assert main(["logs"]) == status
    assert capsys.readouterr().err == f"watz: {message}\n"


def test_missing_package_is_one_message(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, COMMANDS["serve"][0], None)
    assert main(["serve"]) == 1
    assert "Run `make setup`" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["build", "--help"])
def test_closed_output_is_one_message(tmp_path, command):
    (tmp_path / "watz.toml").write_text('name = "app"\nsources = ["main.c"]')
    (tmp_path / "main.c").write_text("int main(void) {}")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as output:
        result = subprocess.run(
            [sys.executable, "-c", "from watz_sdk.cli.main import main; exit(main())", command],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"]},
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert result.returncode == 141
    assert result.stderr == "watz: The output was closed before the command ended.\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_examples_that_the_command_takes(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    shown = capsys.readouterr().out.partition("\nexamples:\n")[2].splitlines()
    assert shown, "Add one to watz_sdk/cli/examples.py."
    parser = argparse.ArgumentParser()
    importlib.import_module(COMMANDS[name][0]).configure(parser)
    for line in shown + [line for line in FIRST_STEPS if line.split()[1] == name]:
        parser.parse_args(line.partition(" -- ")[0].split()[2:])


@pytest.mark.parametrize(
    ("line", "offered"),
    [("watz ins", "inspect"), ("watz new app --lang r", "rust"), ("watz device rev", "revoke")],
)
def test_bash_completes_commands_actions_and_choices(line, offered):
    script = """eval "$(watz completion bash)"
        read -r _ function < <(complete -p watz | grep -o -- '-F [^ ]*')
        COMP_LINE=$0 COMP_POINT=${#0} COMP_TYPE=9
        "$function" watz
        echo "${COMPREPLY[@]}" """
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-c", script, line], env={"PATH": path}, capture_output=True, text=True
    )
    assert result.stdout.split() == [offered]
