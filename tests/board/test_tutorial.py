"""docs/tutorial.md, run as a reader types it, in each language."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from watz_provisioning.dev_fleet import DevFleet, wait_for
from watz_sdk.paths import SOURCE_ROOT
from watz_sdk.project import LANGUAGES

TUTORIAL = (SOURCE_ROOT / "docs/tutorial.md").read_text()
# Each block of commands, with the output that is shown under it, if any.
*STEPS, LAST_STEP = re.findall(r"```sh\n(.*?)```\n(?:```text\n(.*?)\n```)?", TUTORIAL, re.DOTALL)


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """The four apps share one fleet, which the tutorial's last step stops."""
    folder = tmp_path_factory.mktemp("tutorial")
    (folder / "exports").touch()
    variables = {name: text for name, text in os.environ.items() if not name.startswith("WATZ_")}
    variables["PATH"] = f"{Path(sys.executable).parent}:{variables['PATH']}"
    variables["WATZ_HOME"] = str(folder / "home")

    def shell(commands):
        script = f". ./exports\n{commands}\nexport -p > exports"
        options = {"cwd": folder, "env": variables, "stdin": subprocess.DEVNULL, "timeout": 1800}
        result = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, **options)
        assert result.returncode == 0, f"{commands}\n{result.stdout}{result.stderr}"
        return " ".join(result.stdout.split())

    fleet = DevFleet(folder / "home")
    try:
        yield shell
        shell(LAST_STEP[0])
        assert not fleet.running_boards()
    finally:
        fleet.down()


@pytest.mark.parametrize("language", LANGUAGES)
def test_tutorial_ends_with_the_secret_on_a_board(shell, language):
    seen = []
    for step in STEPS:
        commands, output = (
            text.replace("--lang c", f"--lang {language}").replace("hello", f"hi-{language}")
            for text in step
        )
        output = " ".join(output.split())
        if commands.startswith("watz logs"):
            wait_for(repr(output), lambda c=commands, expected=output: expected in shell(c))
        else:
            assert output in shell(commands)
        seen.append(output)
    assert seen.count("Received a secret of 21 bytes.") == 2  # on the host, then on the board
