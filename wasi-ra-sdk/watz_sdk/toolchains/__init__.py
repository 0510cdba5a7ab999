"""One module for each toolchain that turns a project into WebAssembly."""
