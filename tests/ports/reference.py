"""Runs a module under wasmtime, whose results the board must match."""

import tempfile
from pathlib import Path

import wasmtime

from watz_provisioning.emulator.board import Result


def run_under_wasmtime(module, root, *arguments, environment=()):
    config = wasmtime.Config()
    config.cranelift_opt_level = "none"
    # As Go's own script for wasmtime does.
    config.max_wasm_stack = 1 << 20
    engine = wasmtime.Engine(config)
    linker = wasmtime.Linker(engine)
    linker.define_wasi()

    with tempfile.TemporaryDirectory() as folder:
        stdout, stderr = Path(folder, "stdout"), Path(folder, "stderr")
        wasi = wasmtime.WasiConfig()
        wasi.argv = [module.name, *arguments]
        wasi.env = [variable.split("=", 1) for variable in environment]
        wasi.stdout_file, wasi.stderr_file = stdout, stderr
        wasi.preopen_dir(str(root), "/")
        store = wasmtime.Store(engine)
        store.set_wasi(wasi)
        instance = linker.instantiate(store, wasmtime.Module.from_file(engine, module))
        status = 0
        try:
            instance.exports(store)["_start"](store)
        except wasmtime.ExitTrap as ending:
            status = ending.code
        return Result(status, stdout.read_bytes(), stderr.read_bytes())
