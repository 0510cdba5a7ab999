import subprocess
from pathlib import Path

from watz_sdk.paths import built
from watz_sdk.sizes import parse_size

from .programs import App

SCRIPT = Path(__file__).with_name("lua") / "exercise.lua"


def test_lua_prints_what_native_lua_prints(large):
    script = SCRIPT.read_bytes()
    native = subprocess.run(
        [built("ports/native/lua"), "-"], input=script, capture_output=True, check=True
    )

    # Lua's own stack overflows at a million slots.
    app = App(large, memory=parse_size("64MiB"))
    assert app.output_of("lua", "-", stdin=script).decode() == native.stdout.decode()


def test_lua_catches_running_out_of_memory(large):
    script = "print(pcall(string.rep, 'x', 1 << 25)) print(#('x'):rep(1 << 20))"

    assert App(large).output_of("lua", "-e", script) == b"false\tnot enough memory\n1048576\n"


def test_an_uncaught_lua_error_gives_a_traceback_and_status_1(large):
    result = App(large).run("lua", "-e", "error('on purpose')")

    assert result.status == 1
    assert b"on purpose\nstack traceback:" in result.stderr
