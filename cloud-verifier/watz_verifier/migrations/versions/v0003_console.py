"""What the console needs: sessions, boards' platforms, and sums of the attestation log."""

from watz_verifier.migrations import run_script

revision = "0003"
down_revision = "0002"

_SCRIPT = """
CREATE TABLE sessions (
    hash bytea PRIMARY KEY,
    token bigint NOT NULL REFERENCES tokens ON DELETE CASCADE,
    is_link boolean NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON sessions (token);

ALTER TABLE devices ADD platform jsonb;
CREATE INDEX ON devices (last_seen, id) WHERE last_seen IS NOT NULL;
CREATE INDEX ON devices (attested_at, id) WHERE attested_at IS NOT NULL;

-- The log is summed up to the id `done`. The transaction `seen_by` saw it reach `seen`.
CREATE TABLE tallied (
    single boolean PRIMARY KEY CHECK (single),
    done bigint NOT NULL,
    seen bigint NOT NULL,
    seen_by xid8 NOT NULL
);
INSERT INTO tallied VALUES (true, 0, 0, '0');
CREATE TABLE attestation_counts (
    hour timestamptz,
    app text COLLATE "C",  -- empty if there is none
    code integer,
    attempts bigint NOT NULL,
    PRIMARY KEY (hour, app, code)
);
CREATE TABLE secret_receipts (
    app text,
    name text,
    device_id text COLLATE "C",
    version integer NOT NULL,
    time timestamptz NOT NULL,
    PRIMARY KEY (app, name, device_id),
    FOREIGN KEY (app, name) REFERENCES secrets ON DELETE CASCADE
);
CREATE INDEX ON secret_receipts (app, name, version, device_id);
"""


def upgrade() -> None:
    run_script(_SCRIPT)
