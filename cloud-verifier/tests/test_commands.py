"""The operator's commands, against the real verifier."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import httpx
import pytest

from watz_sdk.codes import Code
from watz_sdk.formats.evidence import Kind
from watz_sdk.formats.refusal import Refusal
from watz_verifier.api import ROUTES

from .fleet import eventually, module, unique
from .simulated_board import FIRMWARE

HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b\r\u202e"


@pytest.fixture
def wasm_file(tmp_path):
    (tmp_path / "app.wasm").write_bytes(module())
    return tmp_path / "app.wasm"


def is_harmless(output):
    return output.replace("\n", "").isprintable() and "title" in output


def test_device_commands(fleet, watz):
    board, name = fleet.stranger(), unique("name")
    watz("device", "endorse", board.point.hex().upper(), "--name", name, "--group", "line-1")
    (listed,) = [d for d in json.loads(watz("device", "list", "--json")) if d["name"] == name]
    assert listed["id"] == board.id and listed["public_key"] == board.point.hex()
    assert "line-1" in watz("device", "show", name)
    watz("device", "revoke", board.id[:12])
    (line,) = [line for line in watz("device", "list").splitlines() if board.id in line]
    assert "revoked" in line


def test_firmware_commands(watz):
    build = unique("board"), 3, "ab" * 32, "CD" * 32
    assert "never accepted" in watz("firmware", "retire", *build, status=1)
    for action, status in [("accept", "accepted"), ("retire", "retired"), ("accept", "accepted")]:
        watz("firmware", action, *build)
        (line,) = [line for line in watz("firmware", "list").splitlines() if build[0] in line]
        assert line.split() == [build[0], "3", "ab" * 32, "cd" * 32, status]


def test_secret_commands(watz, board, app, tmp_path):
    (tmp_path / "model").write_bytes(b"newer")
    assert "version 2" in watz("secret", "set", app, "default", tmp_path / "model")
    assert board.attest() == (2, b"newer")
    assert [s["version"] for s in json.loads(watz("secret", "list", app, "--json"))] == [2]
    assert "No such file" in watz("secret", "set", app, "default", tmp_path / "none", status=1)


def test_release_commands(fleet, watz, board, app):
    assert "0 releases match" in watz("release", "retire", app, "zz", status=1)
    assert board.identity.wasm_hash.hex() in watz("release", "list", app)
    watz("release", "retire", app, board.identity.release.hex()[:8])
    assert fleet.client.releases(app)[0]["retired_at"]


@pytest.mark.parametrize(("phase", "status"), [("running", 0), ("exited", 0), ("failed", 1)])
def test_push_waits_for_the_new_launch(fleet, watz, board, app, wasm_file, phase, status):
    old = fleet.desired(board.connect())
    board.report(old, "running" if status else "failed")  # would give the opposite outcome
    fleet.settle(board)

    def play_the_board():
        desired = board.next_desired(after=old.sequence)
        launch = board.launch_of(*desired.apps)
        board.identity = replace(board.identity, launch_sequence=launch.sequence)
        board.attest()
        board.report(desired, phase, code=Code.TRAPPED * status, detail=HOSTILE)
        return launch

    with ThreadPoolExecutor() as threads:
        launch = threads.submit(play_the_board)
        words = ["--app", app, "--to", board.id, "--wait", "--env", "A=b", "--", "--flag"]
        output = watz("push", wasm_file, *words, status=status)
    assert (launch.result().arguments, launch.result().environment) == ((b"--flag",), (b"A=b",))
    assert "trapped" in output and is_harmless(output) if status else "1 updated" in output
    assert is_harmless(watz("device", "show", board.id))


def test_push_fails_when_a_board_stays_silent(watz, board, app, wasm_file):
    words = ["--app", app, "--to", board.id, "--wait", "--timeout", 0]
    assert "1 unreachable" in watz("push", wasm_file, *words, status=1)


def test_push_builds_a_folder(fleet, watz, board, app, tmp_path):
    (tmp_path / "watz.toml").write_text('name = "a"\nsources = ["a.c"]\narguments = ["own"]\n')
    (tmp_path / "a.c").write_text("int main(void) { return 0; }\n")
    watz("push", tmp_path, "--app", app, "--to", board.id)
    assert board.launch_of(*fleet.desired(board.connect()).apps).arguments == (b"own",)


def test_logs_label_each_line_and_cannot_drive_the_terminal(fleet, watz, board, app):
    board.connect().write(app, b"one\ntw", b"o\nunfinished")
    board.write(app, HOSTILE.encode())
    fleet.settle(board)
    output = watz("logs", app, "--device", board.id)
    assert output.splitlines()[:3] == ["one", "two", "unfinished"] and is_harmless(output)
    assert watz("logs", app) == "".join(f"{board.id[:8]}  {x}\n" for x in output.splitlines())
    as_json = watz("logs", app, "--json")
    assert json.loads(as_json)[-1]["text"] == HOSTILE and is_harmless(as_json)
    assert "No app" in watz("logs", "never-pushed", status=1)


def test_logs_follow_prints_output_as_it_comes(watz, board, app, tmp_path):
    command = [
        Path(sys.executable).with_name("watz"),
        "logs",
        app,
        "--follow",
        "--device",
        board.id,
    ]
    output = tmp_path / "output"
    board.connect()
    with output.open("w") as file, subprocess.Popen(command, stdout=file, env=os.environ) as child:
        try:
            board.write(app, b"first\n")
            eventually(lambda: output.read_text() == "first\n")
            board.write(app, b"second\n")
            eventually(lambda: output.read_text() == "first\nsecond\n")
        finally:
            child.kill()


def test_attestation_list_shows_expected_beside_observed(watz, board):
    for change in ({"ta_hash": b"\xee" * 32}, {"board": HOSTILE}):
        with pytest.raises(Refusal):
            board.attest(firmware=replace(FIRMWARE, **change))
    output = watz("attestation", "list", "--device", board.id)
    expected, observed = output.splitlines()[1].split("observed")
    assert FIRMWARE.ta_hash.hex() in expected and "ee" * 32 in observed and is_harmless(output)
    (last,) = json.loads(watz("attestation", "list", "--device", board.id, "--last", 1, "--json"))
    assert last["observed"]["board"] == HOSTILE


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("WATZ_URL", "", "WATZ_URL is not set"),
        ("WATZ_URL", "http://127.0.0.1", "https://"),
        ("WATZ_TOKEN", "wrong", "token is missing or wrong"),
        ("WATZ_TOKEN", "é", "not a token"),
        ("WATZ_CA", "", "not trusted"),
        ("WATZ_CA", __file__, "PEM"),
    ],
)
def test_wrong_variable_is_named(watz, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    assert message in watz("device", "list", status=1)


def test_commands_reach_every_route_of_the_api(fleet, watz, board, app, tmp_path, monkeypatch):
    reached, send = set(), httpx.Client.send

    def noting(self, request, **options):
        reached.add(f"{request.method} {request.url.path}")
        return send(self, request, **options)

    monkeypatch.setattr(httpx.Client, "send", noting)
    name, file, password = unique("name"), tmp_path / "file", "correct horse battery\n"
    file.write_bytes(module())
    release, build = watz("release", "upload", file).strip(), (name, 1, "ab" * 32, "cd" * 32)
    watz("push", file, "--app", app, "--to", board.id, "--dry-run")
    rollout = watz("app", "restart", app, "--to", board.id).split()[2]
    nonce = watz("attestation", "challenge").strip()
    file.write_bytes(board.evidence(Kind.APP, bytes.fromhex(nonce)))
    assert watz("attestation", "verify", nonce, file).count(".") == 2
    hook = watz("webhook", "add", fleet.services.url, "--event", "device.revoked").split()[1]
    token = watz("token", "create", name, "--role", "developer", "--app", app).strip()
    token_id = fleet.client_with(token).call("GET", "/v1/me")["name"].split(":")[1]
    watz("account", "set", name, "--role", "viewer", "--password", stdin=password)
    session = watz("login", name, "--print", stdin=password).strip().partition("=")[2]
    watz("reader", "add", app, tmp_path / "reader")
    (reader,) = fleet.client.readers(app)

    for line, expected in [
        (f"reader list {app}", reader["topic"]),
        (f"reader remove {app} {reader['id']}", ""),
        (f"volume reset {app} --device {board.id} --yes", "empty volume"),
        (f"app list {board.id}", app),
        (f"rollout list --app {app}", "restart"),
        (f"rollout show {rollout}", "running"),
        (f"rollout boards {rollout}", board.id),
        (f"rollout approve {rollout} --force", "finished"),
        *((f"rollout {verb} {rollout}", "") for verb in ("pause", "resume", "cancel", "rollback")),
        (f"webhook deliveries {hook}", "EVENT"),
        ("webhook list", "device.revoked"),
        (f"webhook remove {hook}", "Removed"),
        ("webhook allow", "public addresses."),
        ("webhook allowed --json", "[]"),
        ("token list", name),
        (f"token revoke {token_id}", "Revoked"),
        ("account list", name),
        ("account me", "admin"),
        (f"audit list --subject {name} --last 1", "account.sign_in"),
        ("status", "ready"),
        ("console", "#link="),
        ("status apps", app),
        ("status census", "platforms"),
        ("attestation count", "REFUSED"),
        (f"secret receipts {app} default --json", "["),
        (f"secret receipts {app} default --count --json", "["),
        ("device list --sort last_seen", "STATUS"),
        ("status keys", "bundles_to_sign"),
        ("status metrics", "watz_devices"),
        ("status openapi", "x-role"),
        ("attestation keys", "P-256"),
        (f"attestation list --app {app}", "verify"),
        (f"logs {app}", ""),
        (f"device endorse {board.id} --group {name}", board.id),
        (f"device set {board.id} --label site=Bern --name {name}-1", "Changed"),
        (f"device show {name}-1", '{"site": "Bern"}'),
        (f"device list --label site=Bern --group {name}", board.id),
        (f"device count --group {name} --json", '"total": 1'),
        (f"device attest {board.id}", "Asked"),
        (f"device export {file} --group {name}", ""),
        (f"device import {file} --dry-run", "1 unchanged"),
        (f"group protect {name}", "is protected"),
        ("group list", name),
        (f"group unprotect {name}", "not protected"),
        ("firmware accept {} {} {} {}".format(*build), "accepted"),
        (f"firmware minimum {name} 2", "refused"),
        ("firmware minimums", name),
        ("firmware list", "too_old"),
        ("firmware retire {} {} {} {}".format(*build), "retired"),
        (f"secret set {app} default {file}", "version 2"),
        (f"secret use {app} default 1", "version 1"),
        (f"secret grant {app} default", "no board"),
        (f"secret list {app}", "1, 2"),
        (f"secret lease {app} default 1d", "86400 s"),
        (f"secret leases {app}", "86400"),
        (f"secret unlease {app} default", "Lifted"),
        (f"release minimum {app} 1", "is 1"),
        (f"secret delete {app} default", "Deleted"),
        (f"release approve {app} {release}", "Approved"),
        (f"release retire {app} {release[:8]}", "Retired"),
        (f"device decommission {board.id}", "Decommissioned"),
        (f"device revoke {board.id}", "Revoked"),
    ]:
        assert expected in watz(*line.split()), line
    with monkeypatch.context() as patch:
        patch.setenv("WATZ_TOKEN", session)
        watz("account", "password", stdin=password + password.upper())
        watz("account", "sign-out")
    watz("account", "delete", name)

    patterns = [re.sub("{.*?}", "[^/]+", f"{r.method} {r.path}") for r in ROUTES]
    missed = [p for p in patterns if not any(re.fullmatch(p, call) for call in reached)]
    # Those are the boards' own, a browser's, and those of `watz login` in a process of its own.
    others = "/v1/(attest/|enrol|time|session$|sign-in/oidc)"
    assert [p for p in missed if not re.search(others, p)] == []
