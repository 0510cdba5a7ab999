"""Builds a project into a module that a board will take."""

import tempfile
from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.fitness import check_fitness
from watz_sdk.project import SECTION_NAME, Project, load_project, settings_section
from watz_sdk.toolchains import cargo, clang, go
from watz_sdk.wasm import custom_sections, read_module

_TOOLCHAINS = {"c": clang.build, "cpp": clang.build, "rust": cargo.build, "go": go.build}


def build_project(directory: Path, output: Path | None = None) -> Path:
    """Write the module, by default to NAME.wasm in `directory`. Diagnostics go to stderr."""
    project = load_project(directory)
    output = output or directory / f"{project.name}.wasm"
    if output.suffix != ".wasm" or output.is_dir():
        raise WatzError(f"The output must be a file whose name ends in .wasm, not {output}.")
    if project.module and project.module.resolve() == output.resolve():
        advice = "Change `name`, or use `watz build -o`."
        raise WatzError(f"The output would replace `module`, {output}. {advice}")
    wasm = _compile(project) + settings_section(project.settings)
    check_fitness(wasm, project.settings.manifest)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(wasm)
    return output


def module_at(source: Path) -> bytes:
    """Return a .wasm file's content, or build a project's folder."""
    return read_module(build_project(source) if source.is_dir() else source)


def _compile(project: Project) -> bytes:
    if project.module:
        wasm = read_module(project.module)
        if custom_sections(wasm, SECTION_NAME):
            raise WatzError(
                f"{project.module} has settings already. Set `module` to your own build's output."
            )
        return wasm
    with tempfile.TemporaryDirectory(prefix="watz-build-") as scratch:
        return read_module(_TOOLCHAINS[project.language](project, Path(scratch)))
