"""Keylime's verifier as a baseline, with quotes from a software TPM."""

import base64
import contextlib
import json
import os
import signal
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from watz_bench.rig import make
from watz_bench.simulator.https import Server
from watz_provisioning.fleet_keys import FleetKeys
from watz_provisioning.ports import free_port
from watz_provisioning.processes import Daemon
from watz_sdk.errors import WatzError
from watz_sdk.paths import SOURCE_ROOT

PATH = "/v2.5/verify/evidence"
_PCR = "15"


@contextlib.contextmanager
def keylime(folder: Path, keys: FleetKeys) -> Iterator[tuple[Daemon, Server]]:
    """It serves with our own certificate, so TLS costs both the same."""
    python = make("keylime.stamp").with_suffix("") / "bin/python"
    port = free_port()
    settings = SOURCE_ROOT / "bench/keylime"
    variables = {
        "PATH": os.defpath,
        "KEYLIME_DIR": str(folder),
        "KEYLIME_VERIFIER_CONFIG": str(settings / "verifier.conf"),
        "KEYLIME_LOGGING_CONFIG": str(settings / "logging.conf"),
        "KEYLIME_VERIFIER_PORT": str(port),
        "KEYLIME_VERIFIER_TLS_DIR": str(keys.online),
    }
    daemon = Daemon("keylime", folder)
    daemon.start([python, "-m", "keylime.cmd.verifier"], variables, cwd=folder)
    group = daemon.pid
    try:
        daemon.wait_until(lambda: _listens(port), timeout=180)
        yield daemon, Server.at(f"https://127.0.0.1:{port}", keys.authority_file)
    finally:
        daemon.stop()
        if group:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)  # its workers can outlive it


def requests(folder: Path, count: int) -> list[bytes]:
    """The cheapest check that it offers: an ECC quote of one PCR, with no logs to replay."""
    tpm, control = Daemon("swtpm", folder), folder / "tpm.ctrl"
    channels = ("--server", "type=unixio,path=tpm", "--ctrl", f"type=unixio,path={control.name}")
    state = ("--tpm2", "--tpmstate", "dir=.", "--flags", "not-need-init,startup-clear")
    tpm.start(["swtpm", "socket", *state, *channels], cwd=folder)
    try:
        tpm.wait_until(control.exists)
        _tpm(folder, "createek -G ecc -c ek.ctx -u ek.pub")
        _tpm(folder, "createak -C ek.ctx -G ecc -g sha256 -s ecdsa -c ak.ctx -u ak.pub")
        return [_request(folder) for _ in range(count)]
    finally:
        tpm.stop()


def _request(folder: Path) -> bytes:
    def encoded(name: str) -> str:
        return base64.b64encode((folder / name).read_bytes()).decode()

    nonce = os.urandom(10).hex()
    outputs = "-m quote -s signature -o pcrs"
    _tpm(folder, f"quote -c ak.ctx -l sha256:{_PCR} -g sha256 -q {nonce.encode().hex()} {outputs}")
    data = {
        "quote": "r" + ":".join(map(encoded, ("quote", "signature", "pcrs"))),
        "nonce": nonce,
        "hash_alg": "sha256",
        "tpm_ek": encoded("ek.pub"),
        "tpm_ak": encoded("ak.pub"),
        "tpm_policy": json.dumps({_PCR: ["0" * 64]}),
    }
    return json.dumps({"type": "tpm", "data": data}).encode()


def _tpm(folder: Path, command: str) -> None:
    # With no resource manager between, each command leaves its objects loaded.
    for words in (command.split(), ["flushcontext", "-t"]):
        argv = ["tpm2", *words, "--tcti", "swtpm:path=tpm"]
        done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, timeout=120)
        if done.returncode != 0:
            raise WatzError(f"tpm2 {words[0]} failed: {done.stderr}")


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
