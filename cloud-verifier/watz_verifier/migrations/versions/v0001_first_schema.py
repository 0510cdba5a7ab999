"""The first schema. Numbers that a board chooses are `numeric`, as they can reach 2^64."""

from alembic import op

revision = "0001"
down_revision = None

_SCHEMA = """
CREATE TABLE key_check (
    single boolean PRIMARY KEY CHECK (single),
    value bytea NOT NULL
);
CREATE TABLE tokens (
    name text PRIMARY KEY,
    hash bytea NOT NULL UNIQUE
);

CREATE TABLE devices (
    id text COLLATE "C" PRIMARY KEY,
    public_key bytea NOT NULL,
    standing text NOT NULL CHECK (standing IN ('pending', 'endorsed', 'revoked')),
    name text UNIQUE,
    group_name text,
    created_at timestamptz NOT NULL DEFAULT now(),
    last_seen timestamptz,
    connected boolean NOT NULL DEFAULT false,
    desired_sequence bigint NOT NULL DEFAULT 0,
    published_sequence bigint NOT NULL DEFAULT 0,
    reported_sequence numeric NOT NULL DEFAULT 0,
    reported_apps jsonb NOT NULL DEFAULT '{}'
);
CREATE INDEX ON devices (group_name);
CREATE INDEX ON devices (last_seen) WHERE standing = 'pending';
CREATE INDEX ON devices (id) WHERE published_sequence <> desired_sequence;

CREATE TABLE firmware (
    board text,
    version bigint,
    optee_hash bytea,
    ta_hash bytea,
    accepted_at timestamptz NOT NULL DEFAULT now(),
    retired_at timestamptz,
    PRIMARY KEY (board, version, optee_hash, ta_hash)
);

CREATE TABLE releases (
    id bytea PRIMARY KEY,
    wasm bytea NOT NULL,  -- kept to compile again for a later runtime
    wasm_hash bytea NOT NULL,
    manifest bytea NOT NULL,
    arguments text[] NOT NULL,
    environment text[] NOT NULL,
    bundle_hash bytea NOT NULL UNIQUE,
    bundle_size bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE bundle_chunks (
    bundle_hash bytea REFERENCES releases (bundle_hash),
    start bigint,
    data bytea NOT NULL,
    PRIMARY KEY (bundle_hash, start)
);
CREATE TABLE approvals (
    app text,
    release bytea REFERENCES releases,
    approved_at timestamptz NOT NULL DEFAULT now(),
    retired_at timestamptz,
    PRIMARY KEY (app, release)
);

CREATE SEQUENCE desired_sequence;
CREATE TABLE deployments (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    app text NOT NULL,
    release bytea NOT NULL,
    target_kind text NOT NULL CHECK (target_kind IN ('all', 'group', 'device')),
    target text COLLATE "C" NOT NULL,
    arguments text[] NOT NULL,
    environment text[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (target_kind, target, app),
    FOREIGN KEY (app, release) REFERENCES approvals
);
CREATE TABLE assignments (
    device_id text COLLATE "C" REFERENCES devices,
    app text,
    deployment bigint NOT NULL REFERENCES deployments DEFERRABLE INITIALLY DEFERRED,
    launch_sequence bigint NOT NULL,
    PRIMARY KEY (device_id, app)
);
CREATE INDEX ON assignments (deployment);

CREATE TABLE secrets (
    app text,
    name text,
    version integer NOT NULL,
    groups text[],  -- NULL grants it to the app on every board
    PRIMARY KEY (app, name)
);
CREATE TABLE secret_versions (
    id bytea PRIMARY KEY,
    app text NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    size bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (app, name, version),
    FOREIGN KEY (app, name) REFERENCES secrets
);
CREATE TABLE secret_chunks (
    secret_version bytea REFERENCES secret_versions DEFERRABLE INITIALLY DEFERRED,
    number integer,
    sealed bytea NOT NULL,
    PRIMARY KEY (secret_version, number)
);
ALTER TABLE secret_chunks ALTER sealed SET STORAGE EXTERNAL;  -- ciphertext does not compress

-- A crash or a failover empties an unlogged table, so a used row can never come back unused.
CREATE UNLOGGED TABLE sessions (
    id bytea PRIMARY KEY,
    sealed bytea NOT NULL,
    expires_at timestamptz NOT NULL,
    used boolean NOT NULL DEFAULT false
);
CREATE UNLOGGED TABLE challenges (
    nonce bytea PRIMARY KEY,
    expires_at timestamptz NOT NULL,
    used boolean NOT NULL DEFAULT false
);
CREATE TABLE attestations (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL DEFAULT now(),
    purpose text NOT NULL,
    device_id text COLLATE "C",
    from_stranger boolean NOT NULL,
    app text,
    secret text,
    secret_version integer,
    code integer NOT NULL,
    finding text,  -- JSON, but a board can put NUL in it, which jsonb refuses
    evidence bytea
);
CREATE INDEX ON attestations (device_id, id);
CREATE INDEX ON attestations (id) WHERE from_stranger;
CREATE INDEX ON attestations USING brin (time);

CREATE TABLE app_logs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL DEFAULT now(),
    device_id text COLLATE "C" NOT NULL,
    app text NOT NULL,
    run bytea NOT NULL,
    start numeric NOT NULL,
    stream smallint NOT NULL,
    data bytea NOT NULL,
    UNIQUE (device_id, app, run, start)
);
CREATE INDEX ON app_logs (app, id);
CREATE INDEX ON app_logs USING brin (time)
"""


def upgrade() -> None:
    for statement in _SCHEMA.split(";"):  # asyncpg prepares one statement at a time
        op.execute(statement)
