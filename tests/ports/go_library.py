"""Go's own tests of its standard library, on the board and under wasmtime."""

import io
import re
import tarfile

from watz_sdk.paths import BUILD_ROOT
from watz_sdk.sizes import parse_size

from .programs import App, archive_of, module_of
from .reference import run_under_wasmtime

GO_ROOT = BUILD_ROOT / "go/usr/lib/go-1.24"
# As Go's own all.bash runs them.
ARGUMENTS = ("-test.short", "-test.v")


def data_of(package):
    files = {f"go/{path}": GO_ROOT / path for path in (f"src/{package}", "lib/time", "go.env")}
    # The tests of os look for these by name, and Debian keeps them elsewhere.
    return archive_of(files | {"go/LICENSE": b"\n", "go/CONTRIBUTING.md": b"\n"})


def passed(result):
    return set(re.findall(r"^ *--- PASS: (\S+)", result.stdout.decode(errors="replace"), re.M))


def missing_passes(package, folder, *benches):
    """Return the tests that pass only under wasmtime. Each bench runs what is still missing."""
    program = f"go-{package.rpartition('/')[2]}"
    environment = ["GOROOT=/go", f"PWD=/go/src/{package}", "HOME=/tmp"]
    data = data_of(package)
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        archive.extractall(folder)
    (folder / "tmp").mkdir()
    reference = run_under_wasmtime(module_of(program), folder, *ARGUMENTS, environment=environment)
    missing = passed(reference)
    assert missing, reference.stderr
    print(f"{len(missing)} pass under wasmtime")

    for bench in benches:
        app = App(bench, memory=parse_size("128MiB"))
        app.unpack(data)
        chosen = "|".join(sorted({name.partition("/")[0] for name in missing}))
        result = app.run(program, *ARGUMENTS, f"-test.run=^({chosen})$", environment=environment)
        print((result.stdout + result.stderr).decode(errors="replace"))
        if not (missing := missing - passed(result)):
            break
    return sorted(missing)
