"""`python -m watz_verifier` is `watz serve`."""

import sys

from watz_sdk.cli.main import main

sys.exit(main(["serve", *sys.argv[1:]]))
