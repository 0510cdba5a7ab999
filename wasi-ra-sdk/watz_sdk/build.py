"""Builds a C project into a module that a board will take."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from watz_sdk.abi import check_imports
from watz_sdk.errors import WatzError
from watz_sdk.paths import BUILD_ROOT, SOURCE_ROOT, built
from watz_sdk.project import FILE_NAME, Project, load_project, settings_section
from watz_sdk.sizes import format_size
from watz_sdk.wasm import initial_memory

_SDK_INCLUDE = SOURCE_ROOT / "wasi-ra-sdk" / "include"
_CODE_FLAGS = ("-O3", "-msimd128", "-mbulk-memory", "-mnontrapping-fptoint")


def build_project(directory: Path, output: Path | None = None) -> Path:
    """Write the module, by default to NAME.wasm in `directory`. Diagnostics go to stderr."""
    project = load_project(directory)
    output = output or directory / f"{project.name}.wasm"
    if output.suffix != ".wasm" or output.is_dir():
        raise WatzError(f"The output must be a file whose name ends in .wasm, not {output}.")
    wasm = _compile(project) + settings_section(project.settings)
    check_imports(wasm)
    needed, allowed = initial_memory(wasm), project.settings.manifest.memory
    if needed > allowed:
        raise WatzError(
            f"The app's data and stack need {format_size(needed)}, but it may use only "
            f"{format_size(allowed)}. Raise `memory` in {FILE_NAME}."
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(wasm)
    return output


def _compile(project: Project) -> bytes:
    with tempfile.TemporaryDirectory(prefix="watz-build-") as scratch:
        # The linker writes this file's name into the module.
        module = Path(scratch, f"{project.name}.wasm")
        result = subprocess.run(
            [_tool("clang-19").resolve(), *_arguments(project), "-o", module],
            cwd=project.directory,
            # Variables such as CPATH, the date, and a wasm-opt on the PATH would each change the
            # module. (Clang 19's --no-wasm-opt also skips the link.)
            env={"PATH": "", "TMPDIR": scratch, "SOURCE_DATE_EPOCH": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        sys.stderr.write(result.stdout)
        if result.returncode != 0:
            raise WatzError(f"{project.name} did not build. Mend the errors above.")
        if not module.exists():
            raise WatzError(f"Nothing was linked. Check `flags` in {FILE_NAME}.")
        return module.read_bytes()


def _tool(name: str) -> Path:
    path = shutil.which(name)
    if path is None:
        raise WatzError(f"{name} is not installed. Run `make setup` in {SOURCE_ROOT}.")
    return Path(path).absolute()


def _arguments(project: Project) -> list[str]:
    sysroot = built("wasi-sysroot/usr")
    return [
        "--target=wasm32-wasi",
        f"--sysroot={sysroot}",
        f"-fuse-ld={_tool('wasm-ld-19')}",
        *_CODE_FLAGS,
        *(f"-I{_path_argument(folder, project)}" for folder in (*project.include, _SDK_INCLUDE)),
        # With these, __FILE__ is the same wherever the project and the SDK lie.
        f"-ffile-prefix-map={SOURCE_ROOT}=watz",
        f"-ffile-prefix-map={BUILD_ROOT}=watz-build",
        # The stack grows down from the lowest part of memory, so it overflows into a trap and
        # not into the app's data.
        "-Wl,--stack-first",
        f"-Wl,-z,stack-size={project.stack}",
        "-Wl,--strip-debug",
        *(_path_argument(source, project) for source in project.sources),
        *project.flags,
    ]


def _path_argument(path: Path, project: Project) -> str:
    in_project = path.is_relative_to(project.directory)
    if not in_project and (path.is_relative_to(BUILD_ROOT) or path == _SDK_INCLUDE):
        return str(path)
    # The dot keeps a name that starts with '-' or '@' from being read as an option.
    return f"./{os.path.relpath(path, project.directory)}"
