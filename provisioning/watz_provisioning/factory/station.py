"""What the station asks of a board, and the order that it holds the board to.

An i.MX board's hardware key changes once it boots with HAB closed, and its RPMB key, which is
derived from that, can be written only once. Every check is of the board's present state, so the
station remembers nothing, and any step can be repeated.
"""

import secrets

from watz_provisioning.factory.link import Link
from watz_sdk.errors import WatzError
from watz_sdk.formats.evidence import Evidence, Firmware, Kind
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.refusal import Refusal

FACTORY_SUFFIX = "-factory"


def station_anchor(nonce: str) -> bytes:
    return sha256(b"WATZ1 station" + nonce.encode())


def admit(link: Link, expected: Firmware, *, development: bool) -> Evidence:
    """Return the evidence of a board that may go on the factory list."""
    evidence = _challenge(link)
    if evidence.emulated and not development:
        raise WatzError("This board is emulated. Only --development enrols such a one.")
    if not development:
        _require_closed(evidence)
    if evidence.firmware.board.endswith(FACTORY_SUFFIX):
        raise WatzError(
            "The board still runs the factory image. Run `watz provision hab rpmb`, "
            "then flash the production image."
        )
    if evidence.firmware != expected:
        raise WatzError(
            f"The board runs {_describe(evidence.firmware)}, not {_describe(expected)}. "
            "Flash the image that these reference values belong to."
        )
    _require_records(link, "Boot the factory image, and run `watz provision hab rpmb`.")
    return evidence


def program_rpmb_key(link: Link) -> Evidence:
    """The factory image writes the key when it first reads a record, so that comes last."""
    evidence = _challenge(link)
    _require_closed(evidence)
    if not evidence.firmware.board.endswith(FACTORY_SUFFIX):
        raise WatzError("Only the factory image programs the RPMB key. Boot that one.")
    _require_records(link, "If its eMMC already holds another key, the eMMC must be replaced.")
    return evidence


def _challenge(link: Link) -> Evidence:
    nonce, is_ok, answer = _ask(link, "prove")
    if not is_ok:
        raise WatzError(f"The board's TEE gave no evidence: {answer}. Check its firmware.")
    try:
        evidence = Evidence.verify(bytes.fromhex(answer))
    except (ValueError, Refusal):
        raise WatzError(
            "The board did not prove that it holds its key. Check the cable, and run this again."
        ) from None
    if evidence.kind is not Kind.PLATFORM or evidence.anchor != station_anchor(nonce):
        raise WatzError("The board's evidence does not answer this challenge. Set the board aside.")
    return evidence


def _require_closed(evidence: Evidence) -> None:
    if not evidence.secure_boot:
        raise WatzError(
            "The board did not start with secure boot on, so its key is not its final one. "
            "Run `watz provision hab close` until it is closed, and reboot it."
        )


def _require_records(link: Link, remedy: str) -> None:
    _, is_ok, answer = _ask(link, "records")
    if not is_ok:
        raise WatzError(f"The board cannot read its records ({answer}). {remedy}")


def _ask(link: Link, request: str) -> tuple[str, bool, str]:
    nonce = secrets.token_hex(32)
    reply = link.expect(
        rf"WATZ! {nonce} (ok|failed) (\w*)\.".encode(),
        "Check the cable, and that `watzctl station` runs on that port.",
        repeating=f"\nWATZ? {request} {nonce}\n".encode(),
    )
    return nonce, reply[1] == b"ok", reply[2].decode()


def _describe(firmware: Firmware) -> str:
    hashes = f"OP-TEE {firmware.optee_hash.hex()[:12]}, TA {firmware.ta_hash.hex()[:12]}"
    return f"version {firmware.version} of {firmware.board!r} ({hashes})"
