"""Each language's library makes every call of the ABI, on the host port, with the same results."""

import random
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from watz_sdk import abi, wasm
from watz_sdk.cli.main import main
from watz_sdk.formats.evidence import Evidence, Kind
from watz_sdk.formats.fields import sha256
from watz_sdk.project import LANGUAGES

WATZ = Path(sys.executable).with_name("watz")
CALLS = Path(__file__).parent / "calls"
MODEL = random.Random(6).randbytes(150_000)
NOT_CAPABLE = 76


def checksum(data):
    total = 0
    for byte in data:
        total = (total * 31 + byte) % 2**32
    return total


@pytest.fixture
def address():
    """A build can outlast the reservation of free_port(), so this holds the port, unlistened."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{holder.getsockname()[1]}"


@pytest.mark.parametrize("language", LANGUAGES)
def test_library_makes_every_call(language, address, tmp_path):
    app = tmp_path / "app"
    assert main(["new", str(app), "--lang", language]) == 0
    shutil.copytree(CALLS / language, app, dirs_exist_ok=True)
    settings = (app / "watz.toml").read_text()
    settings = settings.replace('"default"', '"default", "model", "empty", "withheld"')
    settings += f'streams = ["sensor"]\nlisten = ["{address}"]\nconnect = ["{address}"]\n'
    (app / "watz.toml").write_text(settings)
    files = {"default": b"key", "model": MODEL, "empty": b"", "sensor": b"21.5"}
    command = [WATZ, "run", "app"]
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        command += ["--stream" if name == "sensor" else "--secret", f"{name}={name}"]

    start = int(time.time())
    result = subprocess.run(
        [*command, "--", address], cwd=tmp_path, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "--secret withheld=FILE" in result.stderr
    *lines, told = result.stdout.splitlines()
    assert start <= int(told.removeprefix("time ")) <= time.time()

    module = (app / "app.wasm").read_bytes()
    evidence = Evidence.verify(bytes.fromhex(lines.pop(7).removeprefix("quote ")))
    assert (evidence.kind, evidence.anchor) == (Kind.APP, b"a peer's nonce")
    assert evidence.identity.wasm_hash == sha256(module)
    assert lines == [
        f"whole {len(MODEL)} 1 {checksum(MODEL)}",
        f"pieces {len(MODEL)} 1 {checksum(MODEL)}",
        "version 1",
        "refused secret_not_granted",
        "refused not_in_manifest",
        "refused bad_point",
        "channel key",
        "refused bad_argument",
        "socket ping",
        "stream 21.5",
        f"errno {NOT_CAPABLE}",
        "refused too_large",
    ]

    ours = {key for key in abi.FUNCTIONS if key[0] != "wasi_snapshot_preview1"}
    unused = ours - {(each.module, each.name) for each in wasm.imports(module)}
    assert unused == {("env", "wasi_ra_net_dispose_quote")}  # a second name of one that is used
