"""The one list of result and refusal codes. `make codes` writes the C header and the docs table.

A number never changes its meaning: boards in the field and stored logs hold them.
"""

from enum import IntEnum, unique
from functools import cached_property
from typing import Self


@unique
class Code(IntEnum):
    meaning: str

    def __new__(cls, number: int, meaning: str = "") -> Self:
        member = int.__new__(cls, number)
        member._value_ = number
        member.meaning = meaning
        return member

    @cached_property
    def slug(self) -> str:
        return self.name.lower()

    # The published WASI-RA results.
    OK = 0, "Done."
    FAILED = 1, "The call failed."
    BAD_POINTER = 2, "A pointer lies outside the app's memory."
    BAD_CONTEXT = 3, "There is no such attestation context, or it is at another step."
    BAD_QUOTE = 4, "There is no such quote."
    TOO_MANY = 5, "Too many contexts or quotes are open at once."

    # Could not check.
    SHORT_BUFFER = 6, "The buffer is too small; the size that is needed was returned."
    BAD_ARGUMENT = 7, "An argument has the wrong length or value."
    UNREACHABLE = 8, "The verifier could not be reached, or did not answer."
    OUT_OF_MEMORY = 9, "The board has too little free secure memory."
    TEE_UNAVAILABLE = 10, "The agent could not call the WATZ TA."

    # Any reader of a message or signed document.
    MALFORMED = 20, "The message does not follow its format."
    UNSUPPORTED_VERSION = 21, "The message has a format version that this side does not know."
    BAD_POINT = 22, "A public key is not a point on P-256."
    UNKNOWN_SIGNER = 23, "The signer is not one of this fleet's keys."
    BAD_SIGNATURE = 24, "The signature does not match the content."
    WRONG_DOCUMENT = 25, "The signed document is of another type."
    MESSAGE_ALTERED = 26, "An encrypted message was changed on its way."
    STREAM_CUT = 27, "The secret ended before its stated size."
    TOO_LARGE = 28, "The input is over a stated limit."

    # The board.
    CODE_ALTERED = 40, "The bundle's code does not have the signed hash."
    WRONG_TARGET = 41, "The bundle was compiled for another CPU or runtime."
    WRONG_DEVICE = 42, "The record is for another board."
    RELEASE_NOT_ALLOWED = 43, "The launch record names another release."
    ALREADY_RUNNING = 44, "The app already has a live instance."
    ALREADY_SEALED = 45, "The instance already has an identity."
    LOAD_FAILED = 46, "The runtime could not load or instantiate the module."
    NOT_IN_MANIFEST = 47, "The app's manifest does not name that host or secret."
    FALSE_VERIFIER = 48, "The peer did not prove that it holds the verifier key."
    TRAPPED = 49, "The app trapped."
    STOPPED = 50, "The app was stopped."
    QUEUE_FULL = 51, "Too many of the app's publications are waiting, or the disk is full."
    KEY_LIST_TOO_OLD = 52, "The board has already started an app under a newer key list."
    LAUNCH_TOO_OLD = 53, "The board has moved past this launch record, or its volume was reset."
    VERSION_WITHDRAWN = 54, "The release is below the app's minimum version."
    LEASE_EXPIRED = 55, "The app's lease has ended; it must attest before it runs again."
    UNHEALTHY = 56, "The app said that it is unhealthy, or did not report in time."
    CONFIRM_TIMEOUT = 57, "The launch was not confirmed within the manifest's time-out."
    DISK_FULL = 58, "The board's disk has too little room."

    # The verifier.
    UNKNOWN_SESSION = 60, "The session or challenge is unknown, or has expired."
    REPLAYED = 61, "The session or challenge was already used."
    WRONG_EVIDENCE_KIND = 62, "Evidence of this kind is not accepted for this purpose."
    ANCHOR_MISMATCH = 63, "The evidence was made for another session."
    DEVICE_NOT_ENDORSED = 64, "The board's key is not endorsed."
    DEVICE_REVOKED = 65, "The board is revoked."
    EMULATED_DEVICE = 66, "The board is emulated, and the verifier is not in development mode."
    MEMORY_UNPROTECTED = 67, "Linux can read the board's secure memory."
    SECURE_BOOT_OFF = 68, "The board did not boot securely."
    FIRMWARE_NOT_ACCEPTED = 69, "The firmware's measurements are not accepted."
    RELEASE_NOT_APPROVED = 70, "The release is not approved for this app."
    SECRET_NOT_GRANTED = 71, "No secret of that name is granted to this app on this board."
    DEVICE_KEY_MISMATCH = 72, "The board's id is listed with another key."
    FIRMWARE_TOO_OLD = 73, "The firmware is below the minimum version for its board."
