"""`watz completion`"""

import argparse

from argcomplete.shell_integration import shellcode


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def run(args: argparse.Namespace) -> int:
    print(shellcode(["watz"], shell=args.shell))
    return 0
