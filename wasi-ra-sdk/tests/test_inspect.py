import hashlib
import json
import subprocess

import pytest

from watz_sdk.cli.main import main
from watz_sdk.formats.manifest import Manifest
from watz_sdk.project import AppSettings, settings_section

START = '(func (export "_start"))'


@pytest.fixture
def inspect(tmp_path, capsys):
    def inspect(fields, *words, settings=None):
        command = ["wat2wasm", "--enable-all", "-", "--output=/dev/stdout"]
        module = subprocess.check_output(command, input=f"(module {fields})".encode())
        module += settings_section(settings) if settings else b""
        (tmp_path / "app.wasm").write_bytes(module)
        return main(["inspect", str(tmp_path / "app.wasm"), *words]), capsys.readouterr().out

    return inspect


def test_report_has_the_hash_imports_memory_and_manifest(inspect, tmp_path):
    fields = f'(import "watz" "health" (func (param i32) (result i32))) (memory 3) {START}'
    settings = AppSettings(Manifest(1 << 20, ("model",)), ("\x1b[2J",))
    status, text = inspect(fields, settings=settings)
    digest = hashlib.sha256((tmp_path / "app.wasm").read_bytes()).hexdigest()
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert status == 0 and lines[-1] == "A board will take it."
    wanted = [f"reference hash {digest}", "initial memory 192 KiB", "memory 1 MiB", "secrets model"]
    assert {*wanted, "watz.health", "arguments \\x1b[2J"} <= set(lines)

    report = json.loads(inspect(fields, "--json", settings=settings)[1])
    assert (report["wasm_hash"], report["manifest"]["secrets"]) == (digest, ["model"])
    assert report["imports"] == [{"module": "watz", "name": "health", "provided": True}]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (f'(import "env" "fork" (func)) {START}', "env.fork    (not on a board)"),
        (f'(import "env" "memory" (memory 1)) {START}', "an imported memory"),
        (f"(memory i64 1) {START}", "memory64"),
        ('(func $f (export "_start") (return_call $f))', "tail calls"),
        ('(memory 1) (func (export "_start") (atomic.fence))', "atomics"),
        (f"(memory 257) {START}", "may use only 16 MiB"),
        ('(memory (export "_start") 1)', "exports no `_start`"),
    ],
)
def test_module_that_a_board_refuses_is_named_with_the_cause(inspect, fields, cause):
    status, text = inspect(fields)
    assert status == 1 and cause in text and "A board will not take it." in text


def test_other_file_is_one_message(tmp_path, capsys):
    (tmp_path / "a.wasm").write_text("text")
    assert main(["inspect", str(tmp_path / "a.wasm")]) == 1
    assert "not a WebAssembly module" in capsys.readouterr().err
