"""The one exception that readers and writers of the formats raise."""

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError


class Refusal(WatzError):
    """Input that was refused, with a stable code."""

    def __init__(self, code: Code, detail: str = "") -> None:
        super().__init__(f"{detail or code.meaning} ({code.slug})")
        self.code = code
        self.detail = detail


def require(condition: bool, detail: str, code: Code = Code.MALFORMED) -> None:
    if not condition:
        raise Refusal(code, detail)
