"""Writes down each attempt and its verdict, before that can reach the board."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from watz_sdk.codes import Code
from watz_sdk.formats.evidence import Evidence, Kind
from watz_sdk.formats.refusal import Refusal
from watz_verifier.attestation.appraisal import BOARD_FAULTS, UNPROVEN, Refused
from watz_verifier.attestation.facts import Listing, claim
from watz_verifier.attestation.tickets import Ticket
from watz_verifier.calls import Incoming
from watz_verifier.database import Database
from watz_verifier.devices import reports
from watz_verifier.devices.platform import note_platform
from watz_verifier.operation.rates import origin
from watz_verifier.webhooks.events import Event, announce, this_period


@dataclass(slots=True)
class Attempt:
    """What is known so far. Leaving its `async with` stores it, unless it could not be judged."""

    call: Incoming
    purpose: str
    secret: str | None = None
    secret_version: int | None = None
    evidence: Evidence | None = None
    document: bytes | None = None
    listing: Listing | None = None  # set once the ticket is used up
    finding: Refused | None = None

    def verify(self, document: bytes) -> Evidence:
        self.evidence = Evidence.verify(document)
        self.document = document
        return self.evidence

    async def claim(self, ticket: Ticket) -> Listing:
        self.listing = await claim(self.call.context, ticket, self.evidence)
        return self.listing

    def refuse(self, finding: Refused) -> Refusal:
        """The operator sees the finding; the board learns only its code."""
        self.finding = finding
        return Refusal(finding.code)

    async def __aenter__(self) -> "Attempt":
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is None or isinstance(error, Refusal):
            code = error.code if error else self.finding.code if self.finding else Code.OK
            self.call.context.metrics.attestations(self.purpose, code.slug).inc()
            await (_store_success(self) if code is Code.OK else _store_refusal(self, code))


async def _store_success(attempt: Attempt) -> None:
    context, evidence, listing = attempt.call.context, attempt.evidence, attempt.listing
    await context.batched(_insert, _row(attempt, Code.OK, from_stranger=False))
    if evidence and attempt.purpose == "enrolment":
        await note_platform(context.quick, evidence)
        await reports.note_attested(context, evidence.device_id)
    elif evidence and listing and listing.refusal:
        await reports.note_refusal(context.quick, evidence.device_id, None)


async def _store_refusal(attempt: Attempt, code: Code) -> None:
    call, evidence, listing = attempt.call, attempt.evidence, attempt.listing
    standing = listing.standing if listing else None
    # Anyone can replay a board's old evidence, so only fresh evidence is put down to the board.
    proven = evidence if attempt.finding and code not in UNPROVEN else None
    known = proven if standing not in (None, "pending") else None
    from_stranger = not (known and standing == "endorsed")
    source = known.device_id if known else origin(call.address)
    if from_stranger and call.context.rates.strangers.wait_for(source):
        return
    async with call.context.quick.acquire() as db, db.transaction():
        await _insert(db, [_row(attempt, code, from_stranger)])
        if proven and not known:
            await reports.note_pending(db, proven.attestation_key)
        if proven:
            await note_platform(db, proven)
        if known:
            if code in BOARD_FAULTS:
                await reports.note_refusal(db, known.device_id, code)
            app = known.identity.app if known.identity else None
            facts = {"device": known.device_id, "app": app, "verdict": code.slug}
            await announce(db, Event.REFUSED, facts, once=this_period(*facts.values()))


def _row(attempt: Attempt, code: Code, from_stranger: bool) -> tuple[object, ...]:
    evidence, found = attempt.evidence, attempt.finding
    is_accepted = code is Code.OK and evidence is not None and evidence.kind is Kind.CHANNEL
    proven = evidence.identity if evidence and is_accepted else None
    return (
        *(attempt.purpose, code, from_stranger),
        evidence.device_id if evidence else None,
        evidence.identity.app if evidence and evidence.identity else None,
        *(attempt.document, attempt.secret, attempt.secret_version),
        found
        and json.dumps(
            {"claim": found.claim, "expected": found.expected, "observed": found.observed}
        ),
        *((proven.launch_sequence, proven.release) if proven else (None, None)),
    )


async def _insert(db: Database, rows: Sequence[tuple[object, ...]]) -> list[None]:
    """Also tell rollouts of each launch that is attested for the first time."""
    await db.execute(
        """WITH given AS (
               SELECT * FROM unnest($1::text[], $2::integer[], $3::boolean[], $4::text[],
                                    $5::text[], $6::bytea[], $7::text[], $8::integer[], $9::text[],
                                    $10::numeric[], $11::bytea[])
               AS given (purpose, code, from_stranger, device_id, app, evidence, secret,
                         secret_version, finding, launch, release)
           ), news AS (
               INSERT INTO board_news (device_id, attested_sequence)
               SELECT device_id, launch FROM given g WHERE launch IS NOT NULL AND release = (
                   SELECT (SELECT release FROM launches WHERE sequence = launch_sequence)
                   FROM assignments a WHERE (a.device_id, a.app) = (g.device_id, g.app)
                     AND launch_sequence = launch AND NOT attested))
           INSERT INTO attestations (purpose, code, from_stranger, device_id, app, evidence,
                                     secret, secret_version, finding)
           SELECT purpose, code, from_stranger, device_id, app, evidence, secret, secret_version,
                  finding FROM given""",
        *zip(*rows, strict=True),
    )
    return [None] * len(rows)
