"""The calls that boards make. They need no token: evidence is their credential."""

import logging
import os
from collections.abc import AsyncIterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from watz_sdk.formats.channel import SESSION_SIZE, Channel, Msg2, SecretRequest
from watz_sdk.formats.enrolment import Challenge, Enrolment, EnrolmentRequest, enrolment_anchor
from watz_sdk.formats.fields import KIB
from watz_sdk.formats.handshake import answer_msg0
from watz_sdk.formats.keys import new_key
from watz_sdk.formats.refusal import Refusal
from watz_verifier.attestation import single_use
from watz_verifier.attestation.appraisal import Refused, appraise_enrolment, appraise_request
from watz_verifier.attestation.attempts import Attempt, logged_attempt
from watz_verifier.attestation.facts import app_facts, board_facts
from watz_verifier.attestation.transport_certificates import issue_certificate, requested_key
from watz_verifier.context import Context, Verifier
from watz_verifier.database import UNAVAILABLE
from watz_verifier.inputs import read_body
from watz_verifier.secrets.store import StoredSecret, read_secret

router = APIRouter()
_log = logging.getLogger(__name__)

_CBOR, _BYTES = "application/cbor", "application/octet-stream"
_MESSAGE_LIMIT = 8 * KIB


@router.post("/attest/handshake")
async def handshake(verifier: Verifier, request: Request) -> Response:
    msg0, session = await _message(request), os.urandom(SESSION_SIZE)
    msg1, channel = answer_msg0(msg0, verifier.keys.verifier, new_key(), session)
    await single_use.save_session(verifier, channel)
    return Response(msg1, media_type=_CBOR)


@router.post("/attest/evidence")
async def present_evidence(verifier: Verifier, request: Request) -> Response:
    msg2 = Msg2.decode(await _message(request))
    used: Channel | None = None
    try:
        async with logged_attempt(verifier.pool, "secret") as attempt:
            channel = await single_use.load_session(verifier, msg2.session)
            # Decrypt first, or anyone who saw the session's id could use it up.
            plain = channel.open_msg2(msg2)
            await single_use.use_session(verifier.pool, msg2.session)
            used = channel
            secret, device_id = await _judge(verifier, attempt, channel.anchor, plain)
    except Refusal as refusal:
        if used is None:
            raise
        return Response(used.seal_refusal(refusal.code), media_type=_BYTES)
    return StreamingResponse(_msg3(verifier, channel, secret, device_id), media_type=_BYTES)


@router.post("/enrol/challenge")
async def challenge(verifier: Verifier) -> Response:
    nonce = await single_use.new_challenge(verifier.pool)
    return Response(Challenge(nonce).encode(), media_type=_CBOR)


@router.post("/enrol")
async def enrol(verifier: Verifier, request: Request) -> Response:
    asked = EnrolmentRequest.decode(await _message(request))
    async with logged_attempt(verifier.pool, "enrolment") as attempt:
        await single_use.use_challenge(verifier.pool, asked.nonce)
        evidence = attempt.verify(asked.evidence)
        board = await board_facts(verifier, evidence)
        attempt.from_stranger = board.standing != "endorsed"
        anchor = enrolment_anchor(asked.nonce, asked.certificate_request)
        if refused := appraise_enrolment(evidence, anchor, board):
            raise attempt.refuse(refused)
        key = requested_key(asked.certificate_request)
        certificate = issue_certificate(verifier.keys, evidence.device_id, key)
    broker = verifier.settings.broker_for_boards
    answer = Enrolment(certificate, verifier.keys.server_authority, broker.host, broker.port)
    return Response(answer.encode(), media_type=_CBOR)


async def _message(request: Request) -> bytes:
    return await read_body(request, _MESSAGE_LIMIT, "The message")


async def _judge(
    context: Context, attempt: Attempt, anchor: bytes, plain: bytes
) -> tuple[StoredSecret, str]:
    asked = SecretRequest.decode(plain)
    attempt.secret = asked.secret
    evidence = attempt.verify(asked.evidence)
    board = await board_facts(context, evidence)
    attempt.from_stranger = board.standing != "endorsed"
    app = await app_facts(context.pool, evidence, asked.secret)
    verdict = appraise_request(evidence, anchor, asked.secret, board, app)
    if isinstance(verdict, Refused):
        raise attempt.refuse(verdict)
    attempt.secret_version = verdict.version
    return verdict, evidence.device_id


async def _msg3(
    context: Context, channel: Channel, secret: StoredSecret, device_id: str
) -> AsyncIterator[bytes]:
    yield channel.seal_grant(secret.version, secret.size)
    index = 0
    try:
        async for chunk in read_secret(context, secret, device_id):
            yield channel.seal_record(index, chunk)
            index += 1
    except (Refusal, *UNAVAILABLE) as error:  # the board sees `stream_cut`
        _log.error("Could not read secret %s of %s: %r", secret.name, secret.app, error)
