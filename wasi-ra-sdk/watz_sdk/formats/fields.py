"""Rules for the values that several formats share."""

import hashlib
import re
from collections.abc import Sized

from watz_sdk.codes import Code
from watz_sdk.formats.refusal import Refusal, require

KIB = 1024
MIB = 1024 * KIB
NAME_PATTERN = "[a-z0-9][a-z0-9_-]{0,62}"
_NAME = re.compile(NAME_PATTERN)
_RUN_NAME = re.compile("_run-[0-9a-f]{16}")
_DEVICE_ID = re.compile("[0-9a-f]{32}")


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def check_name(name: str, what: str = "name") -> None:
    if not _NAME.fullmatch(name):
        raise Refusal(
            Code.MALFORMED,
            f"{name[:80]!r} is not a valid {what}. Use 1 to 63 lower-case letters, digits, "
            "'-' and '_', starting with a letter or digit.",
        )


def check_app_name(name: str) -> None:
    if not _RUN_NAME.fullmatch(name):
        check_name(name, "app name")


def check_device_id(device_id: str) -> None:
    require(bool(_DEVICE_ID.fullmatch(device_id)), "A device id is 32 lower-case hex digits.")


def check_digests(*digests: bytes) -> None:
    for digest in digests:
        require(len(digest) == 32, "A hash is 32 bytes.")


def check_uints(*numbers: int) -> None:
    for number in numbers:
        is_uint = type(number) is int and 0 <= number < 1 << 64
        require(is_uint, "A number must be whole, and from 0 to 2^64 - 1.")


def check_count(items: Sized, least: int, most: int, what: str) -> None:
    if not least <= len(items) <= most:
        raise Refusal(Code.MALFORMED, f"There must be {least} to {most} {what}.")


def check_text(text: str, least: int, most: int, what: str) -> None:
    try:
        check_count(text.encode(), least, most, f"bytes in {what}")
    except UnicodeEncodeError:
        raise Refusal(Code.MALFORMED, f"There is text that is not Unicode in {what}.") from None


def within_limit(data: bytes, limit: int, what: str) -> bytes:
    if len(data) > limit:
        amount = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // KIB} KiB"
        raise Refusal(Code.TOO_LARGE, f"{what} is over the limit of {amount}.")
    return data
