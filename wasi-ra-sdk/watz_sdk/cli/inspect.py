"""`watz inspect`"""

import argparse
import dataclasses
from pathlib import Path
from typing import Any

from watz_sdk.abi import FUNCTIONS
from watz_sdk.build import module_at
from watz_sdk.errors import WatzError
from watz_sdk.fitness import check_fitness
from watz_sdk.formats.bundle import release_id
from watz_sdk.formats.fields import sha256
from watz_sdk.paths import built
from watz_sdk.project import embedded_settings
from watz_sdk.sizes import format_size
from watz_sdk.terminal import print_json, printable
from watz_sdk.wasm import imports, initial_memory

_SIZES = ("initial_memory", "memory", "storage")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="APP.wasm|DIR", type=Path, help="a DIR is built first")
    parser.add_argument("--json", action="store_true")
    parser.epilog = "The exit status is 1 if a board will not take the module."


def run(args: argparse.Namespace) -> int:
    built("aotc/watz-aotc")  # its absence is no verdict on the module
    report = _describe(module_at(args.source))
    if args.json:
        print_json(report)
    else:
        _print_text(report)
    return 0 if report["accepted"] else 1


def _describe(wasm: bytes) -> dict[str, Any]:
    settings, problem = embedded_settings(wasm), None
    try:
        check_fitness(wasm, settings.manifest)
    except WatzError as error:
        problem = str(error)
    try:
        wanted = imports(wasm)
    except WatzError:  # `problem` says why
        wanted = []
    return {
        "wasm_hash": sha256(wasm).hex(),
        "release": release_id(sha256(wasm), settings.manifest).hex(),
        "size": len(wasm),
        "initial_memory": initial_memory(wasm),
        "manifest": dataclasses.asdict(settings.manifest),
        "arguments": settings.arguments,
        "environment": settings.environment,
        "imports": [
            {
                "module": each.module,
                "name": each.name,
                "provided": FUNCTIONS.get((each.module, each.name)) == each.signature,
            }
            for each in wanted
        ],
        "accepted": problem is None,
        "problem": problem,
    }


def _print_text(report: dict[str, Any]) -> None:
    facts = {
        "reference hash": report["wasm_hash"],
        "release": report["release"],
        "size": f"{report['size']:,} bytes",
        "initial_memory": report["initial_memory"],
        **report["manifest"],
        "arguments": report["arguments"],
        "environment": report["environment"],
    }
    for key, value in facts.items():
        text = format_size(value) if key in _SIZES else _text(value)
        print(f"{key.replace('_', ' '):16}{printable(text)}")
    print("imports")
    for each in report["imports"]:
        note = "" if each["provided"] else "    (not on a board)"
        print(printable(f"    {each['module']}.{each['name']}{note}"))
    problem = report["problem"]
    print(f"A board will not take it. {problem}" if problem else "A board will take it.")


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return ", ".join(f"{key} {item}" for key, item in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(str, value)) or "-"
    return str(value)
