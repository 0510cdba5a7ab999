"""What a board's latest fresh evidence said about the board itself."""

from pydantic import BaseModel

from watz_sdk.formats.evidence import Evidence
from watz_verifier.database import Database


class Platform(BaseModel):
    board: str
    version: int
    optee_hash: str
    ta_hash: str
    secure_boot: bool
    emulated: bool
    memory_protected: bool


async def note_platform(db: Database, evidence: Evidence) -> None:
    firmware = evidence.firmware
    platform = Platform(
        board=firmware.board.replace("\0", "\ufffd"),  # PostgreSQL's text can't hold NUL
        version=firmware.version,
        optee_hash=firmware.optee_hash.hex(),
        ta_hash=firmware.ta_hash.hex(),
        secure_boot=evidence.secure_boot,
        emulated=evidence.emulated,
        memory_protected=evidence.memory_protected,
    )
    await db.execute(
        "UPDATE devices SET platform = $2 WHERE id = $1 AND platform IS DISTINCT FROM $2",
        *(evidence.device_id, platform.model_dump()),
    )
