"""The calls that boards make. They need no token: evidence is their credential."""

import logging
import os
import time
from collections.abc import AsyncIterator
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from fastapi import Response
from fastapi.responses import StreamingResponse

from watz_sdk.errors import WatzError
from watz_sdk.formats.channel import (
    LAUNCH,
    RECORD_SIZE,
    RENEWAL,
    SESSION_SIZE,
    Channel,
    Msg2,
    SecretRequest,
)
from watz_sdk.formats.enrolment import Challenge, Enrolment, EnrolmentRequest, enrolment_anchor
from watz_sdk.formats.fields import KIB
from watz_sdk.formats.handshake import answer_msg0
from watz_sdk.formats.keys import new_key
from watz_sdk.formats.refusal import Refusal
from watz_sdk.formats.signed_time import answer_time_request
from watz_verifier.access.roles import Role
from watz_verifier.attestation import tickets
from watz_verifier.attestation.appraisal import (
    ApprovedRelease,
    Refused,
    appraise_enrolment,
    appraise_launch,
    appraise_request,
    check_entitled,
    lease_of,
)
from watz_verifier.attestation.attempts import Attempt
from watz_verifier.attestation.facts import app_facts, board_facts, oldest_assigned
from watz_verifier.attestation.tickets import Ticket
from watz_verifier.attestation.transport_certificates import issue_certificate, requested_key
from watz_verifier.calls import Call
from watz_verifier.context import Context
from watz_verifier.database import UNAVAILABLE
from watz_verifier.releases.confidential import ReleaseKey
from watz_verifier.routing import Routes
from watz_verifier.secrets.store import StoredSecret, read_secret

routes = Routes("boards")
_log = logging.getLogger(__name__)

_CBOR, _BYTES = "application/cbor", "application/octet-stream"
_MESSAGE = 8 * KIB, "The message"


class _Grant(NamedTuple):
    what: StoredSecret | ApprovedRelease
    lease: int
    device_id: str


@routes.post("/v1/attest/handshake", Role.ANYONE, takes=_CBOR, gives=_CBOR, direct=True)
async def handshake(call: Call) -> Response:
    """Takes msg0, and gives msg1."""
    msg0, session = await call.read(*_MESSAGE), os.urandom(SESSION_SIZE)
    msg1, channel = answer_msg0(msg0, call.context.keys.verifier, new_key(), session)
    await tickets.save_session(call.context, channel)
    return Response(msg1, media_type=_CBOR)


@routes.post("/v1/time", Role.ANYONE, takes=_CBOR, gives=_CBOR, direct=True)
async def tell_time(call: Call) -> Response:
    """Takes a nonce, and gives the time signed with it."""
    request, key = await call.read(*_MESSAGE), call.context.keys.verifier
    return Response(answer_time_request(request, key, time.time_ns()), media_type=_CBOR)


@routes.post("/v1/attest/evidence", Role.ANYONE, takes=_CBOR, gives=_BYTES, direct=True)
async def present_evidence(call: Call) -> Response:
    """Takes msg2, and gives msg3. With `?only=head`, a secret's records are left out."""
    msg2 = Msg2.decode(await call.read(*_MESSAGE))
    try:
        async with Attempt(call, "secret") as attempt:
            channel = await tickets.load_session(call.context, msg2.session)
            # Decrypt first, or anyone who saw the session's id could use it up.
            grant = await _judge(attempt, channel, channel.open_msg2(msg2))
    except Refusal as refusal:
        # Only the request that used the session up may seal: a second would repeat its nonces.
        if attempt.listing is None:
            raise
        return Response(channel.seal_refusal(refusal.code), media_type=_BYTES)
    if isinstance(grant.what, ApprovedRelease):
        answer = _launch_msg3(call.context, channel, grant.what, grant.lease)
        return Response(answer, media_type=_BYTES)
    msg3 = _msg3(call.context, channel, grant.what, grant.lease, grant.device_id)
    if call.request.scope["query_string"] == b"only=head":
        return Response(await anext(msg3), media_type=_BYTES)
    if grant.what.size <= RECORD_SIZE:
        return Response(b"".join([record async for record in msg3]), media_type=_BYTES)
    return StreamingResponse(msg3, media_type=_BYTES)


@routes.post("/v1/enrol/challenge", Role.ANYONE, gives=_CBOR, direct=True)
async def enrolment_challenge(call: Call) -> Response:
    nonce = await tickets.new_challenge(call.context, tickets.ENROLMENT)
    return Response(Challenge(nonce).encode(), media_type=_CBOR)


@routes.post("/v1/enrol", Role.ANYONE, takes=_CBOR, gives=_CBOR, direct=True)
async def enrol(call: Call) -> Response:
    """Takes platform evidence, and gives a certificate for the broker."""
    asked, keys = EnrolmentRequest.decode(await call.read(*_MESSAGE)), call.context.keys
    async with Attempt(call, "enrolment") as attempt:
        evidence = attempt.verify(asked.evidence)
        listing = await attempt.claim(Ticket(asked.nonce, tickets.ENROLMENT))
        board = await board_facts(call.context, listing, evidence)
        anchor = enrolment_anchor(asked.nonce, asked.certificate_request)
        if refused := appraise_enrolment(evidence, anchor, board):
            raise attempt.refuse(refused)
        key = requested_key(asked.certificate_request)
        certificate = issue_certificate(keys, evidence.device_id, key) + keys.client_chain
    broker = call.context.settings.broker_for_boards
    answer = Enrolment(certificate, keys.broker_authorities, broker.host, broker.port)
    return Response(answer.encode(), media_type=_CBOR)


async def _judge(attempt: Attempt, channel: Channel, plain: bytes) -> _Grant:
    context = attempt.call.context
    try:
        asked = SecretRequest.decode(plain)
        if asked.secret in (LAUNCH, RENEWAL):
            attempt.purpose = "launch"
        else:
            attempt.secret = asked.secret
        evidence = attempt.verify(asked.evidence)
    finally:  # whatever it holds, a msg2 that decrypts uses the session up
        listing = await attempt.claim(Ticket(channel.session, tickets.SESSION))
    board = await board_facts(context, listing, evidence)
    app = await app_facts(context, listing, evidence, attempt.secret)
    appraise = appraise_request if attempt.secret else appraise_launch
    verdict: Refused | StoredSecret | ApprovedRelease
    verdict = appraise(evidence, channel.anchor, asked.secret, board, app)
    if isinstance(verdict, ApprovedRelease) and verdict.manifest.confidential:
        verdict = check_entitled(evidence, await oldest_assigned(context, evidence)) or verdict
    if isinstance(verdict, Refused):
        raise attempt.refuse(verdict)
    if attempt.secret:
        attempt.secret_version = verdict.version
    return _Grant(verdict, lease_of(board, app), evidence.device_id)


def _launch_msg3(context: Context, channel: Channel, release: ApprovedRelease, lease: int) -> bytes:
    if release.key_id is None or release.wrapped_key is None:
        return channel.seal_grant(release.version, 0, lease)
    key = ReleaseKey(context.keys.ring.unwrap(release.wrapped_key, release.key_id)).code_key
    return channel.seal_grant(release.version, len(key), lease) + channel.seal_record(0, key)


async def _msg3(
    context: Context, channel: Channel, secret: StoredSecret, lease: int, device_id: str
) -> AsyncIterator[bytes]:
    yield channel.seal_grant(secret.version, secret.size, lease)
    index = 0
    try:
        async for chunk in read_secret(context, secret, device_id):
            yield channel.seal_record(index, chunk)
            index += 1
    except (WatzError, InvalidTag, *UNAVAILABLE) as error:  # the board sees `stream_cut`
        _log.error("Could not read the stored secret %s: %r", secret.id.hex(), error)
