"""Builds C and C++, with Debian's Clang or with the wasi-sdk that WATZ_WASI_SDK names."""

import os
from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.paths import BUILD_ROOT, SDK_ROOT, SOURCE_ROOT, built
from watz_sdk.project import FILE_NAME, Project
from watz_sdk.toolchains.tools import installed, run_tool

_SDK_INCLUDE = SDK_ROOT / "include"
_CODE_FLAGS = ("-O3", "-msimd128", "-mbulk-memory", "-mnontrapping-fptoint")
# Options inside LLVM change between its versions, so only the pinned Clang gets these.
_LLVM_OPTIONS = (
    # One overlap check for a loop nest fails for rows of one matrix, which then runs scalar.
    "-hoist-runtime-checks=false",
    # Reducing strength hides constant offsets, and the board's compiler does it again anyway.
    "-disable-lsr",
    "-force-target-max-vector-interleave=2",
)
_CPP_FLAGS = ("-fno-exceptions", "-lc++", "-lc++abi")


def build(project: Project, scratch: Path) -> Path:
    # The linker writes this file's name into the module.
    module = scratch / f"{project.name}.wasm"
    upstream = os.environ.get("WATZ_WASI_SDK")
    clang = _upstream_clang(Path(upstream).absolute()) if upstream else _debian_clang(project)
    # Variables such as CPATH, the date, and a wasm-opt on the PATH would each change the module.
    # (Clang 19's --no-wasm-opt also skips the link.)
    variables = {"PATH": "", "TMPDIR": str(scratch), "SOURCE_DATE_EPOCH": "0"}
    variables["TERM"] = os.environ.get("TERM", "dumb")
    run_tool(project, [*clang, *_arguments(project), "-o", module], variables)
    if not module.exists():
        raise WatzError(f"Nothing was linked. Check `flags` in {FILE_NAME}.")
    return module


def _debian_clang(project: Project) -> list[str]:
    if project.language == "cpp":
        built("wasi-libcxx.stamp")
    return [
        str(installed("clang-19").resolve()),
        "--target=wasm32-wasi",
        f"--sysroot={built('wasi-sysroot/usr')}",
        f"-fuse-ld={installed('wasm-ld-19')}",
        *(word for option in _LLVM_OPTIONS for word in ("-mllvm", option)),
    ]


def _upstream_clang(folder: Path) -> list[str]:
    clang, sysroot = folder / "bin/clang", folder / "share/wasi-sysroot"
    for path in (clang, sysroot):
        if not path.exists():
            raise WatzError(f"There is no {path}. Set WATZ_WASI_SDK to an unpacked wasi-sdk.")
    return [
        str(clang),
        "--target=wasm32-wasip1",
        f"--sysroot={sysroot}",
        f"-ffile-prefix-map={folder}=wasi-sdk",
    ]


def _arguments(project: Project) -> list[str]:
    return [
        *_CODE_FLAGS,
        *(f"-I{_path_argument(folder, project)}" for folder in (*project.include, _SDK_INCLUDE)),
        # With these, __FILE__ is the same wherever the project and the SDK lie.
        f"-ffile-prefix-map={SOURCE_ROOT}=watz",
        f"-ffile-prefix-map={BUILD_ROOT}=watz-build",
        # The stack grows down from the lowest part of memory, so it overflows into a trap and
        # not into the app's data.
        "-Wl,--stack-first",
        f"-Wl,-z,stack-size={project.stack}",
        # This keeps the functions' names, which a trap prints.
        "-Wl,--strip-debug",
        # So that an app may declare the published calls itself, as plain functions.
        f"--for-linker=--allow-undefined-file={_SDK_INCLUDE}/wasi_ra.imports",
        *(_path_argument(source, project) for source in project.sources),
        *(_CPP_FLAGS if project.language == "cpp" else ()),
        *project.flags,
    ]


def _path_argument(path: Path, project: Project) -> str:
    in_project = path.is_relative_to(project.directory)
    if not in_project and (path.is_relative_to(BUILD_ROOT) or path == _SDK_INCLUDE):
        return str(path)
    # The dot keeps a name that starts with '-' or '@' from being read as an option.
    return f"./{os.path.relpath(path, project.directory)}"
