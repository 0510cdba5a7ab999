"""Whether a board will take a module, as far as that is known without generating its code."""

from watz_sdk.compiler import check_module
from watz_sdk.errors import WatzError
from watz_sdk.formats.manifest import Manifest
from watz_sdk.sizes import format_size
from watz_sdk.wasm import exported_functions, initial_memory


def check_fitness(wasm: bytes, manifest: Manifest) -> None:
    check_module(wasm)
    if not {"_start", "_initialize"} & set(exported_functions(wasm)):
        raise WatzError(
            "The module exports no `_start` or `_initialize`. Give it a main function, and build "
            "it for wasm32-wasip1."
        )
    if (needed := initial_memory(wasm)) > manifest.memory:
        raise WatzError(
            f"The app's data and stack need {format_size(needed)}, but it may use only "
            f"{format_size(manifest.memory)}. Raise `memory` in watz.toml."
        )
