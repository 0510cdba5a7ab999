"""Loads what appraisal needs to know, afresh for each piece of evidence."""

from watz_sdk.formats.evidence import Evidence, Firmware
from watz_sdk.formats.manifest import Manifest
from watz_verifier.attestation.appraisal import AppFacts, ApprovedRelease, BoardFacts
from watz_verifier.context import Context
from watz_verifier.database import Database
from watz_verifier.secrets.store import StoredSecret


async def board_facts(context: Context, evidence: Evidence) -> BoardFacts:
    (row,) = await context.pool.fetch(
        """SELECT standing, group_name,
                  ARRAY(SELECT (board, version, optee_hash, ta_hash) FROM firmware
                        WHERE board = $3 AND retired_at IS NULL ORDER BY accepted_at DESC)
           FROM (SELECT) AS always LEFT JOIN devices ON id = $1 AND public_key = $2""",
        evidence.device_id,
        evidence.attestation_key,
        evidence.firmware.board.replace("\0", ""),  # PostgreSQL's text can't hold NUL
    )
    standing, group, builds = row
    accepted = tuple(Firmware(*build) for build in builds)
    return BoardFacts(context.settings.development, standing, group, accepted)


async def app_facts(database: Database, evidence: Evidence, secret_name: str) -> AppFacts:
    if evidence.identity is None:
        return AppFacts((), None)
    # The release in question, if it is approved, and a few more to show beside a refusal.
    (row,) = await database.fetch(
        """SELECT ARRAY(SELECT (id, wasm_hash, manifest)
                        FROM approvals JOIN releases ON id = release
                        WHERE app = $1 AND retired_at IS NULL
                        ORDER BY id = $2 DESC, approved_at DESC LIMIT 10),
                  (SELECT (id, app, name, version, size, groups)
                   FROM secrets JOIN secret_versions USING (app, name, version)
                   WHERE app = $1 AND name = $3)""",
        *(evidence.identity.app, evidence.identity.release, secret_name),
    )
    releases, secret = row
    approved = (ApprovedRelease(r, digest, Manifest.decode(m)) for r, digest, m in releases)
    return AppFacts(tuple(approved), StoredSecret(*secret) if secret else None)
