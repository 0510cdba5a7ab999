"""Writes the attestation log: every attempt, whatever its verdict."""

import contextlib
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass

from watz_sdk.codes import Code
from watz_sdk.formats.evidence import Evidence
from watz_sdk.formats.refusal import Refusal
from watz_verifier.attestation.appraisal import Refused
from watz_verifier.database import Database
from watz_verifier.devices.store import note_pending


@dataclass
class Attempt:
    """What is known so far."""

    purpose: str
    secret: str | None = None
    secret_version: int | None = None
    evidence: Evidence | None = None
    document: bytes | None = None
    from_stranger: bool = True
    finding: Refused | None = None

    def verify(self, document: bytes) -> Evidence:
        self.evidence = Evidence.verify(document)
        self.document = document
        return self.evidence

    def refuse(self, finding: Refused) -> Refusal:
        """The operator sees the finding; the board learns only its code."""
        self.finding = finding
        return Refusal(finding.code)


@contextlib.asynccontextmanager
async def logged_attempt(database: Database, purpose: str) -> AsyncIterator[Attempt]:
    """The entry is stored before the block's result can reach the board."""
    attempt = Attempt(purpose)
    try:
        yield attempt
    except Refusal as refusal:
        await _store(database, attempt, refusal.code)
        if refusal.code is Code.DEVICE_NOT_ENDORSED and attempt.evidence:
            await note_pending(database, attempt.evidence.attestation_key)
        raise
    await _store(database, attempt, Code.OK)


async def _store(database: Database, attempt: Attempt, code: Code) -> None:
    evidence, found = attempt.evidence, attempt.finding
    finding = found and {
        "claim": found.claim,
        "expected": found.expected,
        "observed": found.observed,
    }
    await database.execute(
        """INSERT INTO attestations (purpose, code, from_stranger, device_id, app, evidence,
                                     secret, secret_version, finding)
           VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)""",
        *(attempt.purpose, code, attempt.from_stranger),
        evidence.device_id if evidence else None,
        evidence.identity.app if evidence and evidence.identity else None,
        *(attempt.document, attempt.secret, attempt.secret_version),
        json.dumps(finding) if finding else None,
    )
