"""`watz serve`"""

import argparse
import logging
import os

import uvloop

from watz_verifier.server import serve
from watz_verifier.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "docs/verifier.md lists the variables."


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("alembic").setLevel(logging.WARNING)
    uvloop.run(serve(Settings.read(os.environ)))
    return 0
