"""Another service sends an app a challenge, and asks here what the app's quote is worth."""

import base64
import binascii
import time

from fastapi import Response
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats.enrolment import NONCE_SIZE
from watz_sdk.formats.fields import KIB
from watz_verifier.access.roles import Role
from watz_verifier.attestation import tickets
from watz_verifier.attestation.appraisal import appraise_quote, is_vetted
from watz_verifier.attestation.attempts import Attempt
from watz_verifier.attestation.facts import app_facts, board_facts
from watz_verifier.calls import Call
from watz_verifier.inputs import Body
from watz_verifier.problems import invalid
from watz_verifier.results import ear
from watz_verifier.routing import Routes

routes = Routes("results")

_JSON = "application/json"


class NewChallenge(BaseModel):
    nonce: str = Field(description="32 bytes, in hex.", examples=["9c" * NONCE_SIZE])
    expires_in: int = Field(default=tickets.LIFETIME_SECONDS, description="Seconds.")


class Quote(Body):
    nonce: str = Field(pattern="^[0-9a-fA-F]{64}$", examples=["9c" * NONCE_SIZE])
    evidence: str = Field(description="The quote, in base64.", examples=["0oRYGKIBJgNz"])


class Result(BaseModel):
    status: str = Field(examples=["affirming", "warning", "contraindicated"])
    verdict: str = Field(examples=["ok", "device_revoked"])
    token: str = Field(description="An EAR. /.well-known/jwks.json has its key.")


class KeySet(BaseModel):
    keys: list[dict[str, str]]


_TAKES_QUOTE = {
    "requestBody": {"required": True, "content": {_JSON: {"schema": Quote.model_json_schema()}}}
}


@routes.post("/v1/challenges", Role.VIEWER, direct=True, response_model=NewChallenge)
async def create_challenge(call: Call) -> Response:
    """The app's anchor must be the nonce, or the nonce and up to 32 bytes of its own."""
    nonce = await tickets.new_challenge(call.context, call.caller.name)
    return Response(NewChallenge(nonce=nonce.hex()).model_dump_json(), media_type=_JSON)


@routes.post(
    "/v1/verify", Role.VIEWER, direct=True, response_model=Result, openapi_extra=_TAKES_QUOTE
)
async def verify(call: Call) -> Response:
    """A quote that was judged and found wanting is still a 200, so read `status`."""
    nonce, document = _read_quote(await call.read(4 * KIB, "The request"))
    async with Attempt(call, "verify") as attempt:
        evidence = attempt.verify(document)
        if evidence.identity:
            call.caller.require_app(evidence.identity.app)
        listing = await attempt.claim(tickets.Ticket(nonce, call.caller.name))
        board = await board_facts(call.context, listing, evidence)
        app = await app_facts(call.context, listing, evidence, None)
        attempt.finding = appraise_quote(evidence, nonce, board, app)
    code = attempt.finding.code if attempt.finding else Code.OK
    vetted = is_vetted(evidence, board, app)
    status, claims = ear.claims_for(evidence, nonce, code, vetted, int(time.time()))
    result = {"status": status, "verdict": code.slug, "token": ear.sign(call.context.keys, claims)}
    return Response(to_json(result), media_type=_JSON)


@routes.get("/.well-known/jwks.json", Role.ANYONE)
async def show_result_keys(call: Call) -> KeySet:
    """During a rotation, the next key is here before it signs, and the last one after."""
    return KeySet(keys=[ear.public_key(point) for point in call.context.keys.listed.verifier_keys])


def _read_quote(body: bytes) -> tuple[bytes, bytes]:
    try:
        quote = Quote.model_validate_json(body)
        return bytes.fromhex(quote.nonce), base64.b64decode(quote.evidence, validate=True)
    except ValidationError as error:
        raise invalid(error) from None
    except (binascii.Error, ValueError):
        raise WatzError("The evidence is not in base64.") from None
