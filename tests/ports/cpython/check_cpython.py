"""`make test-cpython` names this file. Plain pytest passes it by, as CPython is slow to build."""

import json
from pathlib import Path

from watz_sdk.sizes import parse_size

from ..programs import SOURCES, App, archive_of

SCRIPT = Path(__file__).with_name("inventory.py")
LIBRARY = SOURCES / "cpython/Lib"
PACKAGES = ("collections", "encodings", "importlib", "json", "pathlib", "re", "urllib")


def test_cpython_runs_a_script_that_uses_json_and_files(large):
    library = [*LIBRARY.glob("*.py"), *(LIBRARY / name for name in PACKAGES)]
    files = {f"python/lib/python3.13/{path.name}": path for path in library}
    app = App(large, memory=parse_size("64MiB"))
    app.unpack(archive_of(files | {SCRIPT.name: SCRIPT}))

    def add(items):
        stdin = json.dumps(items).encode()
        home = ["PYTHONHOME=/python"]
        return json.loads(app.output_of("cpython", SCRIPT.name, environment=home, stdin=stdin))

    assert add({"bolts": 3, "écrous": 5})["totals"] == {"bolts": 3, "écrous": 5}
    assert add({"bolts": 4}) == {
        "platform": "wasi",
        "totals": {"bolts": 7, "écrous": 5},
        "files": ["inventory.json"],
    }
