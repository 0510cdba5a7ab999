"""What the gateway does with each message from a board. The broker vouches for the board's id."""

import contextlib
from typing import NamedTuple

from watz_sdk.formats import mqtt
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.publication import receipt_for
from watz_sdk.formats.refusal import Refusal
from watz_verifier.context import Context
from watz_verifier.devices.reports import Needs, note_offline, note_state
from watz_verifier.gateway.inbox import Message
from watz_verifier.logs.store import save_logs
from watz_verifier.publications.forwarding import Publish, forward
from watz_verifier.rollouts.desired import signed_desired_state
from watz_verifier.transfers.chunks import answer_fetch

SUBJECTS = ("state", "offline", "fetch", "log", "publications")


class Outgoing(NamedTuple):
    subject: str
    payload: bytes


async def handle(
    context: Context, device_id: str, messages: list[Message], publish: Publish
) -> list[Outgoing]:
    """`messages` is one message, or several logs."""
    subject, data, heard = messages[0]
    match subject:
        case "state":
            state = mqtt.State.decode(data)
            needs = await note_state(context.quick, device_id, heard, state)
            answers = await answers_to(context, device_id, needs)
            # A board repeats its report until it gets this, so one that is behind keeps asking.
            if needs.was_heard and not needs.desired_state:
                answers.append(Outgoing("heard", sha256(data)))
            return answers
        case "offline":
            await note_offline(context.quick, device_id, heard)
        case "fetch":
            if chunk := await answer_fetch(context, device_id, mqtt.Fetch.decode(data)):
                return [Outgoing("chunk", chunk)]
        case "publications":
            taken = await forward(context, device_id, data, publish)
            return [Outgoing("receipt", receipt_for(data, taken=taken))]
        case "log":
            logs = []
            for message in messages:
                with contextlib.suppress(Refusal):  # the rest may be good
                    logs.append(mqtt.Log.decode(message.payload))
            await save_logs(context, device_id, logs)
    return []


async def answers_to(context: Context, device_id: str, needs: Needs) -> list[Outgoing]:
    answers, keys = [], context.keys
    if needs.desired_state and (
        state := await signed_desired_state(context.quick, keys, device_id)
    ):
        answers.append(Outgoing("desired", mqtt.Desired(keys.key_list, state).encode()))
    if needs.attestation:
        answers.append(Outgoing("attest", b""))
    return answers
