"""Builds Rust, with the Cargo that `make sdk` unpacked."""

import json
import os
import re
from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.paths import built
from watz_sdk.project import FILE_NAME, Project
from watz_sdk.support_folder import SUPPORT_FOLDER, refresh_support_folder
from watz_sdk.toolchains.tools import installed, run_tool

# Those that would change the module. The rest stay, for registries, proxies and build scripts.
_DROPPED = re.compile("RUST.*|CARGO_(BUILD_.*|PROFILE_.*|TARGET_.*|INCREMENTAL)")


def build(project: Project, scratch: Path) -> Path:
    tools = built("rust.stamp").with_suffix("") / "usr/bin"
    refresh_support_folder(project.directory, project.language)
    variables = {name: text for name, text in os.environ.items() if not _DROPPED.fullmatch(name)}
    variables |= {
        "RUSTC": str(tools / "rustc"),
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(_compiler_flags(project)),
        "SOURCE_DATE_EPOCH": "0",
    }
    command = ["build", "--release", "--target=wasm32-wasip1", "--manifest-path=Cargo.toml"]
    command += [f"--target-dir={SUPPORT_FOLDER}/target", "--message-format=json-render-diagnostics"]
    report = run_tool(project, [tools / "cargo", *command, *project.flags], variables)
    messages = (json.loads(line) for line in report.splitlines() if line.startswith("{"))
    programs = [message["executable"] for message in messages if message.get("executable")]
    if len(programs) != 1:
        raise WatzError(
            f"Cargo built {len(programs)} programs, and an app is one. Give it a src/main.rs, or "
            f'choose in {FILE_NAME}: flags = ["--bin", "NAME"]'
        )
    return Path(programs[0])


def _compiler_flags(project: Project) -> list[str]:
    downloads = os.environ.get("CARGO_HOME") or Path.home() / ".cargo"
    return [
        "-Ctarget-feature=+simd128,+bulk-memory,+nontrapping-fptoint",
        f"-Clinker={installed('wasm-ld-19')}",
        "-Clinker-flavor=wasm-ld",
        f"-Clink-arg=-zstack-size={project.stack}",
        "-Clink-arg=--demangle",  # for the names that a trap prints
        # Panic messages name source files. The last mapping that fits is used.
        f"--remap-path-prefix={project.directory}=.",
        f"--remap-path-prefix={downloads}=cargo",
    ]
