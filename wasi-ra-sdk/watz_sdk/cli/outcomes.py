"""Puts a board's report about an app into words."""

from watz_sdk.client import Json
from watz_sdk.codes import Code
from watz_sdk.terminal import printable


def describe_outcome(report: Json) -> str:
    parts = []
    if code := report["code"]:
        parts.append(Code(code).slug if code in list(Code) else f"code {code}")
    if report["exit_status"]:
        parts.append(f"exit status {report['exit_status']}")
    if report["detail"]:
        parts.append(printable(report["detail"]))
    return ", ".join(parts)
