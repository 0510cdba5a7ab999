"""Builds Go, with the release that `make sdk` unpacked."""

import os
from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.paths import built
from watz_sdk.project import Project
from watz_sdk.support_folder import refresh_support_folder
from watz_sdk.toolchains.tools import run_tool


def build(project: Project, scratch: Path) -> Path:
    root, module = built("go/usr/lib/go-1.24"), scratch / "module.wasm"
    refresh_support_folder(project.directory, project.language)
    # Go takes an empty variable from the user's settings file, so each has a value.
    variables = os.environ | {
        "GOROOT": str(root),
        "GOTOOLCHAIN": "local",
        "GOOS": "wasip1",
        "GOARCH": "wasm",
        "GOWASM": "satconv,signext",
        "GOEXPERIMENT": ",",
        "GOWORK": "off",
        "CGO_ENABLED": "0",
        "GOFLAGS": "-trimpath -buildvcs=false -ldflags=-buildid=",
    }
    run_tool(project, [root / "bin/go", "build", "-o", module, *project.flags], variables)
    with module.open("rb") as file:
        if file.read(7) == b"!<arch>":
            raise WatzError("Go built a library. An app is a `package main` with a `func main`.")
    return module
