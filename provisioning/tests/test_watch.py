"""`watz run --watch`"""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from watz_provisioning.dev_fleet import wait_for

WATZ = Path(sys.executable).with_name("watz")
SOURCE = """#include <stdio.h>
#include <watz.h>
#include <word.h>
int main(void) {
    watz_secret_data secret;
    watz_secret_fetch("default", &secret);
    printf("%s %s\\n", WORD, secret.bytes);
    fflush(stdout);
    THEN;
}"""


def save(path, text):
    """As editors do, so that no build sees half of it."""
    path.with_suffix(".tmp").write_text(text)
    path.with_suffix(".tmp").replace(path)


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_each_save_runs_the_app_again_even_if_it_spins_or_did_not_build(tmp_path, ending, status):
    app, scratch, log = tmp_path / "app", tmp_path / "scratch", tmp_path / "app/output.txt"
    for folder in (app, scratch, tmp_path / "shared"):
        folder.mkdir()
    save(app / "watz.toml", 'name = "app"\nsources = ["*.c"]\ninclude = ["../shared"]')
    save(app / "main.c", SOURCE.replace("THEN", "return 3"))
    save(tmp_path / "shared/word.h", '#define WORD "one"')
    save(tmp_path / "key", "a")

    def wait_until_shown(text):
        wait_for(text, lambda: text in log.read_text() or watch.poll() is not None, 600)
        assert text in log.read_text()

    command = ["env", "--default-signal", f"TMPDIR={scratch}", f"HOME={tmp_path}", WATZ]
    command += ["run", "app", "--watch", "--secret", "default=~/key"]
    with log.open("w") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        watch = subprocess.Popen(command, cwd=tmp_path, **streams)
    try:
        wait_until_shown("one a\nwatz: Ended with status 3.")
        save(app / "main.c", "oops")
        wait_until_shown("did not build")
        save(app / "main.c", SOURCE.replace("THEN", "for (;;)").replace("%s %s", "%s, %s"))
        wait_until_shown("one, a")
        save(tmp_path / "shared/word.h", '#define WORD "two"')
        wait_until_shown("two, a")
        save(tmp_path / "key", "b")
        wait_until_shown("two, b")
        watch.send_signal(ending)
        assert watch.wait(600) == status
    finally:
        watch.terminate()
        watch.wait()
    # The app's output and its module, though in its folder, started no run.
    assert log.read_text().count("Running again") == 4
    assert "Traceback" not in log.read_text() and not list(scratch.iterdir())
