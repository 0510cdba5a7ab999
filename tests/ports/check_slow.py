"""`make test-slow` names this file. Plain pytest passes it by, as it takes many minutes."""

import io

import pytest

from watz_sdk.build import build_project
from watz_sdk.paths import SOURCE_ROOT

from ..board.harness import Bench, c_app, unique
from ..board.runtime_apps import PROGRAMS, outcome, pattern
from .go_library import missing_passes


def test_go_os_tests_that_pass_under_wasmtime_pass_on_the_board(large, tmp_path):
    assert missing_passes("os", tmp_path, large) == []


def test_go_time_tests_that_pass_under_wasmtime_pass_on_the_board(
    large, fleet, large_firmware, new_board, tmp_path
):
    # Some compute against a deadline, which QEMU meets only if time passes by instructions.
    board = new_board()
    board.power_on(large_firmware.chain, count_instructions=True)
    assert missing_passes("time", tmp_path, large, Bench(board, fleet.keys)) == []


@pytest.mark.parametrize("language", ["go", "rust"])
def test_standard_library_serves_a_pre_opened_listener(large, language, tmp_path):
    module = build_project(SOURCE_ROOT / f"tests/ports/{language}-listener", tmp_path / "app.wasm")
    server = large.install(large.documents(module.read_bytes()))
    assert large.shell(f"{server} | (read -r line && echo hello | nc 127.0.0.1 8101)") == "hello\n"


def test_largest_secret_passes_through_an_app_of_the_default_size(large, client):
    wasm, app, size = c_app(str(PROGRAMS / "secrets"), secrets=("model",)), unique("app"), 256 << 20
    client.push(wasm, app, large.id)
    client.set_secret(app, "model", io.BytesIO(pattern(size)))
    command = large.install(large.documents(wasm, "receive", "model", 65536, app=app))
    result = large.board.run("sh", "-c", command, timeout=3600)
    assert outcome(result) == (0, f"ok 1 {size} {size}\n", "")
