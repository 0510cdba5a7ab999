"""The CMake toolchain file, the pkg-config file, and a toolchain in wasi-sdk's layout."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from watz_sdk.build import build_project
from watz_sdk.errors import WatzError
from watz_sdk.paths import SDK_ROOT, SOURCE_ROOT, built

WATZ = Path(sys.executable).with_name("watz")
RECEIVED = "Received a secret of 3 bytes.\n"
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.22)
project(existing C CXX)
add_library(published STATIC published_abi.c)
add_executable(c published_abi.c)
add_executable(cpp main.cpp)
"""


@pytest.fixture
def folder(tmp_path):
    shutil.copy(SDK_ROOT / "templates/c/main.c", tmp_path)
    shutil.copy(SDK_ROOT / "templates/cpp/main.cpp", tmp_path)
    shutil.copy(SOURCE_ROOT / "tests/board/programs/published_abi.c", tmp_path)
    (tmp_path / "key").write_text("key")
    return tmp_path


@pytest.fixture
def upstream_layout(tmp_path_factory, monkeypatch):
    """Debian's Clang and libraries, in wasi-sdk's places. It notes each use."""
    root, debian = tmp_path_factory.mktemp("wasi-sdk"), built("wasi-sysroot/usr")
    (root / "bin").mkdir()
    (root / "share").mkdir()
    (root / "share/wasi-sysroot").symlink_to(debian)
    (root / "bin/wasm-ld-19").symlink_to(shutil.which("wasm-ld-19"))
    asked = ["clang-19", "--target=wasm32-wasi", "--print-libgcc-file-name"]
    builtins = Path(subprocess.check_output(asked, text=True).strip())
    (root / "clang/lib/wasm32-unknown-wasip1").mkdir(parents=True)
    (root / "clang/lib/wasm32-unknown-wasip1/libclang_rt.builtins.a").symlink_to(builtins)
    (root / "clang/include").symlink_to(builtins.parents[2] / "include")
    for name in ("clang", "clang++"):
        program = f"{shutil.which(f'{name}-19')} -resource-dir={root}/clang"
        script = f'#!/bin/sh\necho "$@" >>{root}/uses\nPATH={root}/bin exec {program} "$@"'
        (root / "bin" / name).write_text(script)
        (root / "bin" / name).chmod(0o755)
    monkeypatch.setenv("WATZ_WASI_SDK", str(root))
    return root


def output_of(folder, settings):
    (folder / "watz.toml").write_text(f'name = "app"\n{settings}')
    command = [WATZ, "run", ".", "--secret", "default=key"]
    return subprocess.check_output(command, cwd=folder, text=True, timeout=600)


def cmake(folder):
    (folder / "CMakeLists.txt").write_text(CMAKE_LISTS)
    toolchain = SDK_ROOT / "cmake/watz-toolchain.cmake"
    options = ["-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", "--toolchain", toolchain]
    subprocess.run(["cmake", "-B", "out", *options], cwd=folder, check=True)
    subprocess.run(["cmake", "--build", "out"], cwd=folder, check=True)


def test_cmake_project_builds_and_gets_its_secret(folder):
    cmake(folder)
    assert output_of(folder, 'module = "out/c.wasm"') == "key"
    assert output_of(folder, 'module = "out/cpp.wasm"') == RECEIVED
    assert b"__original_main" in (folder / "app.wasm").read_bytes()


def test_pkg_config_gives_the_flags(folder):
    variables = os.environ | {"PKG_CONFIG_PATH": str(SDK_ROOT / "pkgconfig")}

    def flags(kind):
        return shlex.split(
            subprocess.check_output(["pkgconf", kind, "watz"], env=variables, text=True)
        )

    subprocess.run(["clang-19", "-O2", "-c", "main.c", *flags("--cflags")], cwd=folder, check=True)
    subprocess.run(["clang-19", "main.o", *flags("--libs"), "-o", "a.wasm"], cwd=folder, check=True)
    assert output_of(folder, 'module = "a.wasm"') == RECEIVED


def test_own_module_is_not_overwritten_or_given_settings_twice(folder):
    output_of(folder, 'sources = ["main.c"]')
    before = (folder / "app.wasm").read_bytes()
    (folder / "watz.toml").write_text('name = "app"\nmodule = "app.wasm"')
    with pytest.raises(WatzError, match="would replace `module`"):
        build_project(folder)
    with pytest.raises(WatzError, match="has settings already"):
        build_project(folder, folder / "other.wasm")
    assert (folder / "app.wasm").read_bytes() == before


def test_toolchain_that_the_variable_names_is_used(folder, upstream_layout):
    assert output_of(folder, 'language = "cpp"\nsources = ["main.cpp"]') == RECEIVED
    assert "--target=wasm32-wasip1" in (upstream_layout / "uses").read_text()
    cmake(folder)
    assert "published_abi.c" in (upstream_layout / "uses").read_text()
    assert output_of(folder, 'module = "out/c.wasm"') == "key"

    (upstream_layout / "bin/clang").unlink()
    (folder / "watz.toml").write_text('name = "app"\nsources = ["main.c"]')
    with pytest.raises(WatzError, match="Set WATZ_WASI_SDK to an unpacked wasi-sdk"):
        build_project(folder)
