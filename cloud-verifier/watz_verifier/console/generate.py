"""Prints what the console's build takes from Python: the API's description, or the codes."""

import json
import sys

from watz_sdk.codes import Code
from watz_verifier.api import create_router
from watz_verifier.webhooks.events import Event


def _codes() -> str:
    table = {code.slug: {"number": code.value, "meaning": code.meaning} for code in Code}
    lists = {"CODES": table, "EVENTS": list(Event)}
    return "\n".join(f"export const {k} = {json.dumps(v)} as const;" for k, v in lists.items())


def _api() -> str:
    return json.dumps(create_router().state.description)


if __name__ == "__main__":
    print({"codes": _codes, "api": _api}[sys.argv[1]]())
