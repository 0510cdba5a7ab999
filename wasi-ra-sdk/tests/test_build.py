import os
import re
import subprocess
from pathlib import Path

import pytest

from watz_sdk import abi, wasm
from watz_sdk.build import build_project
from watz_sdk.cli.main import main
from watz_sdk.compiler import compile_module
from watz_sdk.errors import WatzError
from watz_sdk.project import embedded_settings

HELLO = '#include <stdio.h>\nint main(void) { puts(__FILE__ " " __DATE__ " " __TIME__); }\n'


def project(folder: Path, source: str = HELLO, settings: str = "") -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "main.c").write_text(source)
    (folder / "watz.toml").write_text(f'name = "app"\nsources = ["*.c"]\n{settings}')
    return folder


def test_command_builds_a_module_that_compiles_and_carries_its_settings(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(project(tmp_path, settings='memory = "1MiB"\narguments = ["x"]'))
    assert main(["build"]) == 0
    assert capsys.readouterr() == ("app.wasm\n", "")
    subprocess.run(["wasm-validate", "app.wasm"], check=True)
    module = Path("app.wasm").read_bytes()
    settings = embedded_settings(module)
    assert (settings.manifest.memory, settings.arguments) == (1 << 20, ("x",))
    assert compile_module(module).startswith(b"\0aot")


def test_same_source_gives_the_same_bytes_anywhere(tmp_path, monkeypatch):
    first = build_project(project(tmp_path / "one")).read_bytes()

    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "stdio.h").write_text("#error\n")
    (tools / "wasm-opt").symlink_to("/bin/false")
    monkeypatch.setenv("CPATH", str(tools))
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    second = build_project(project(tmp_path / "a [b]" / "é"), tmp_path / "new" / "other.wasm")
    assert second.read_bytes() == first


def test_include_folders_and_flags_reach_the_compiler(tmp_path):
    source = "#include <stdio.h>\n#include <a.h>\nint main(void) { puts(A B); }"
    project(tmp_path, source, "include = ['inc']\nflags = ['-DB=\"-flag\"']")
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "a.h").write_text('#define A "header"')
    assert b"header-flag" in build_project(tmp_path).read_bytes()


def test_stack_overflow_traps_before_it_reaches_data(tmp_path):
    source = """
        static volatile char data[1 << 20] = {1};
        int main(void) { volatile char big[65536 + 64]; big[data[1]] = data[0]; return 0; }"""

    def outcome(stack: str) -> str:
        module = build_project(project(tmp_path / stack, source, f'stack = "{stack}"'))
        command = ["wasm-interp", "--dummy-import-func", "--run-all-exports", module]
        return subprocess.check_output(command, text=True)

    assert "out of bounds memory access" in outcome("64KiB")
    assert outcome("128KiB").strip() == "_start() =>"


def test_allowed_imports_are_those_of_wasi_libc_and_our_header(tmp_path):
    # Preview 1 has proc_raise, but wasi-libc no longer declares it.
    expected = {key: value for key, value in abi.FUNCTIONS.items() if key[1] != "proc_raise"}
    prefixes = {"env": "", "watz": "watz_abi_", "wasi_snapshot_preview1": "__wasi_"}
    names = [prefixes[module] + name for module, name in expected]
    source = f"""#include <wasi/api.h>
        #include <wasi_ra.h>
        #include <watz.h>
        void *volatile all[] = {{{", ".join(names)}}};
        int main(int argc, char **argv) {{ return !all[argc]; }}"""
    found = wasm.imports(build_project(project(tmp_path, source)).read_bytes())
    assert {(each.module, each.name): each.signature for each in found} == expected


@pytest.mark.parametrize(
    ("source", "settings", "message", "diagnostic"),
    [
        ("int main(void) { oops }", "", "did not build", r"main\.c:1:.*oops"),
        ("void f(void); int main(void) { f(); }", "", "did not build", "undefined symbol: f"),
        (
            '__attribute__((import_name("f"))) void f(void); int main(void) { f(); }',
            "",
            "does not have: 'env.f'",
            "^$",
        ),
        (
            "volatile char big[2 << 20]; int main(int n, char **v) { return big[n]; }",
            'memory = "1MiB"',
            "may use only 1 MiB. Raise `memory`",
            "^$",
        ),
        (HELLO, 'flags = ["-fsyntax-only"]', "Check `flags`", "unused"),
        (
            """__attribute__((noinline)) int f(int n) { return printf("%d", n); }
            __attribute__((used, noinline)) int g(int n) { [[clang::musttail]] return f(n); }
            """
            + HELLO,
            'flags = ["-mtail-call", "-includestdio.h"]',
            "uses tail calls, which the board's runtime does not support",
            "^$",
        ),
    ],
    ids=["syntax", "link", "import", "memory", "flags", "feature"],
)
def test_failed_build_says_why_and_writes_nothing(
    tmp_path, capfd, source, settings, message, diagnostic
):
    with pytest.raises(WatzError, match=message):
        build_project(project(tmp_path, source, settings))
    assert re.search(diagnostic, capfd.readouterr().err)
    assert not (tmp_path / "app.wasm").exists()


def test_output_cannot_replace_a_source(tmp_path):
    with pytest.raises(WatzError, match=r"ends in \.wasm"):
        build_project(project(tmp_path), tmp_path / "main.c")
    assert (tmp_path / "main.c").read_text() == HELLO


def test_missing_clang_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(WatzError, match=r"clang-19 is not installed\. Run `make sdk`"):
        build_project(project(tmp_path))
