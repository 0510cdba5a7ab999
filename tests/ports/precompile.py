"""precompile.py MODULE board|host: fills the code cache, which make can do on every CPU at once."""

import sys
from pathlib import Path

from watz_sdk.code_cache import cached_code
from watz_sdk.compiler import HOST_TARGET
from watz_sdk.formats.bundle import TARGET

if __name__ == "__main__":
    module, device = sys.argv[1:]
    cached_code(Path(module).read_bytes(), {"board": TARGET, "host": HOST_TARGET}[device])
