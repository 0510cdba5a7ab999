"""`watz serve`"""

import argparse
import os

import uvloop

from watz_verifier.operation.json_logs import log_as_json
from watz_verifier.server import serve
from watz_verifier.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "docs/verifier.md lists the variables."


def run(args: argparse.Namespace) -> int:
    log_as_json()
    uvloop.run(serve(Settings.read(os.environ)))
    return 0
