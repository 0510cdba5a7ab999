"""Finds a command's module, runs it, and turns every expected failure into one message.

A command's module has `configure(parser)` and `run(args) -> int`. It is imported only when its
command is given, which keeps `watz --help` quick.
"""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from types import ModuleType

from watz_sdk.cli.examples import examples_for
from watz_sdk.errors import WatzError

COMMANDS = {
    "demo": ("watz_provisioning.cli.demo", "show the Genann story on an emulated board"),
    "dev": ("watz_provisioning.cli.dev", "start or stop a local fleet of emulated boards"),
    "new": ("watz_sdk.cli.new", "make an app in C, C++, Rust or Go"),
    "build": ("watz_sdk.cli.build", "build the app that a watz.toml describes"),
    "run": ("watz_provisioning.cli.run", "run an app and pass on its output and exit status"),
    "inspect": ("watz_sdk.cli.inspect", "show what is in a module, and if a board will take it"),
    "push": ("watz_sdk.cli.push", "release an app to boards"),
    "rollout": ("watz_sdk.cli.rollout", "follow, pause, approve and roll back rollouts"),
    "app": ("watz_sdk.cli.app", "stop, restart or remove an app, or change its settings"),
    "release": ("watz_sdk.cli.release", "list, approve and retire an app's releases"),
    "secret": ("watz_sdk.cli.secret", "set an app's secrets"),
    "logs": ("watz_sdk.cli.logs", "print an app's output"),
    "reader": ("watz_sdk.cli.reader", "let your systems subscribe to what an app publishes"),
    "volume": ("watz_sdk.cli.volume", "reset an app's protected volume"),
    "device": ("watz_sdk.cli.device", "list, endorse, import and revoke boards"),
    "firmware": ("watz_sdk.cli.firmware", "manage the firmware that is accepted"),
    "attestation": ("watz_sdk.cli.attestation", "list attestations, and verify a quote"),
    "group": ("watz_sdk.cli.group", "list groups of boards, and protect them"),
    "console": ("watz_sdk.cli.console", "print a link that signs a browser in to the console"),
    "login": ("watz_sdk.cli.login", "sign in to a fleet, and keep the token"),
    "fleet": ("watz_sdk.cli.fleet", "list, choose and forget the fleets that you logged in to"),
    "account": ("watz_sdk.cli.account", "manage people's accounts"),
    "token": ("watz_sdk.cli.token", "manage API tokens"),
    "webhook": ("watz_sdk.cli.webhook", "manage webhooks"),
    "audit": ("watz_sdk.cli.audit", "list who changed what"),
    "status": ("watz_sdk.cli.status", "show the verifier's health, keys, metrics or API"),
    "provision": ("watz_provisioning.cli.provision", "make keys, sign images and enrol boards"),
    "serve": ("watz_verifier.cli", "run the verifier, set up by WATZ_* variables"),
    "bench": ("watz_bench.cli", "measure speed against baselines"),
    "completion": ("watz_sdk.cli.completion", "print the script that lets a shell complete words"),
}
_ALWAYS_TAKE_APP_ARGUMENTS = ("push", "run")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a board's name may not fit the locale
        sys.stdout.reconfigure(errors="backslashreplace")
    if "_ARGCOMPLETE" in os.environ:
        return exit_status_of(_complete)
    return exit_status_of(lambda: _dispatch(list(sys.argv[1:] if argv is None else argv)))


def exit_status_of(job: Callable[[], int]) -> int:
    """Run it, and print an expected failure."""
    try:
        try:
            return job()
        finally:
            _flush_output()
    except WatzError as error:
        return _fail(str(error), 1)
    except BrokenPipeError:
        return _fail("The output was closed before the command ended.", 128 + signal.SIGPIPE)
    except OSError as error:
        cause = error.strerror or str(error) or type(error).__name__
        return _fail(f"{error.filename}: {cause}" if error.filename else cause, 1)
    except KeyboardInterrupt:
        return _fail("Interrupted.", 128 + signal.SIGINT)


class _Parser(argparse.ArgumentParser):
    def format_help(self) -> str:
        lines = "".join(f"  {line}\n" for line in examples_for(self.prog))
        return super().format_help() + (lines and f"\nexamples:\n{lines}")


def _parsers() -> tuple[_Parser, dict[str, _Parser]]:
    top = _Parser(
        prog="watz",
        description="Attested WebAssembly in Arm TrustZone.",
        epilog="`watz COMMAND --help` describes a command.",
    )
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    return top, {
        name: commands.add_parser(name, help=summary, description=summary)
        for name, (_, summary) in COMMANDS.items()
    }


def _complete() -> int:
    """Answer the script of `watz completion`."""
    from argcomplete.finders import CompletionFinder

    top, parsers = _parsers()
    for name in os.environ.get("COMP_LINE", "").split()[1:2]:
        if name in COMMANDS:
            _load(name).configure(parsers[name])
    CompletionFinder()(top)
    return 0


def _dispatch(words: list[str]) -> int:
    own = words[: words.index("--")] if "--" in words else words
    app_arguments = words[len(own) + 1 :]

    top, parsers = _parsers()
    if not own or own[0] not in COMMANDS:
        top.parse_args(own[:1])  # Exits, with help or an error.

    name = own[0]
    module, parser = _load(name), parsers[name]
    module.configure(parser)
    args = parser.parse_args(own[1:], argparse.Namespace(app_arguments=app_arguments))
    if app_arguments and not (
        name in _ALWAYS_TAKE_APP_ARGUMENTS or getattr(module, "TAKES_APP_ARGUMENTS", False)
    ):
        parser.error("this command takes no arguments after `--`")
    return int(module.run(args))


def _load(name: str) -> ModuleType:
    try:
        return importlib.import_module(COMMANDS[name][0])
    except ModuleNotFoundError as error:
        raise WatzError(
            f"`watz {name}` needs the Python module {error.name}. Run `make setup`."
        ) from error


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes again as it exits, and would print that failure too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _fail(message: str, status: int) -> int:
    print(f"watz: {message}", file=sys.stderr)
    return status
