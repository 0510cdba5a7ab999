"""Chunks as they travel, so that each is packed once for all boards and replicas."""

from watz_verifier.migrations import run_script

revision = "0005"
down_revision = "0004"

_SCRIPT = """
CREATE TABLE packed_chunks (
    bundle_hash bytea,
    start bigint,
    base bytea,  -- empty unless it is a delta
    data bytea NOT NULL,
    packed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (bundle_hash, start, base)
);
ALTER TABLE packed_chunks ALTER data SET STORAGE EXTERNAL;
CREATE INDEX ON packed_chunks (packed_at);
"""


def upgrade() -> None:
    run_script(_SCRIPT)
