"""The first schema. Numbers that a board chooses are `numeric`, as they can reach 2^64."""

from watz_verifier.migrations import run_script

revision = "0001"
down_revision = None

_KEYS = """
CREATE TABLE key_encryption_keys (id bytea PRIMARY KEY);
CREATE TABLE data_keys (
    id bytea PRIMARY KEY,
    wrapped_by bytea NOT NULL,
    wrapped bytea NOT NULL
);
CREATE TABLE key_lists (
    serial numeric PRIMARY KEY,
    verifier_keys bytea[] NOT NULL,
    first_sequence bigint NOT NULL  -- of the desired states that carry it
);
CREATE TABLE replicas (
    id text PRIMARY KEY,
    keys text NOT NULL,
    seen_at timestamptz NOT NULL
);
"""

_ACCESS = """
CREATE TABLE accounts (
    name text COLLATE "C" PRIMARY KEY,
    role text NOT NULL,
    apps text[] NOT NULL,
    password_hash text,
    oidc text UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE sign_in_origins (
    account text COLLATE "C" REFERENCES accounts ON DELETE CASCADE,
    origin text,
    seen_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (account, origin)
);
CREATE TABLE tokens (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash bytea NOT NULL UNIQUE,
    name text NOT NULL,
    account text COLLATE "C" REFERENCES accounts ON DELETE CASCADE,  -- set for a sign-in
    role text,
    apps text[],
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,
    revoked_at timestamptz,
    CHECK ((account IS NULL) = (role IS NOT NULL))
);

CREATE TABLE audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    address text,
    action text NOT NULL,
    subject text NOT NULL,
    details jsonb NOT NULL
);
CREATE INDEX ON audit (actor, id);
CREATE INDEX ON audit (action, id);
CREATE INDEX ON audit (subject, id);
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE 'The audit log is append-only.'; END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit
    EXECUTE FUNCTION refuse_change();

CREATE TABLE webhooks (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    url text NOT NULL,
    events text[] NOT NULL,
    data_key bytea NOT NULL REFERENCES data_keys,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE webhook_networks (network cidr PRIMARY KEY);
CREATE TABLE deliveries (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    webhook bigint NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    event text NOT NULL,
    body text NOT NULL,
    once text,  -- events with the same value are sent once
    created_at timestamptz NOT NULL DEFAULT now(),
    attempts integer NOT NULL DEFAULT 0,
    next_attempt_at timestamptz DEFAULT now(),
    delivered_at timestamptz,
    last_error text,
    UNIQUE (webhook, once)
);
CREATE INDEX ON deliveries (webhook, id);
CREATE INDEX ON deliveries (webhook, next_attempt_at) WHERE next_attempt_at IS NOT NULL;
"""

_DEVICES = """
CREATE EXTENSION IF NOT EXISTS pg_trgm;
CREATE TABLE devices (
    id text COLLATE "C" PRIMARY KEY,
    public_key bytea NOT NULL,
    standing text NOT NULL
        CHECK (standing IN ('pending', 'endorsed', 'revoked', 'decommissioned')),
    name text COLLATE "C",
    group_name text COLLATE "C",
    labels jsonb,
    created_at timestamptz NOT NULL DEFAULT now(),
    last_seen timestamptz,
    connected boolean NOT NULL DEFAULT false,
    attested_at timestamptz,
    attest_at timestamptz,  -- when to ask it to attest again
    stale boolean NOT NULL DEFAULT false,
    refusal integer,  -- why its latest evidence was refused
    status text COLLATE "C" GENERATED ALWAYS AS (CASE
        WHEN standing <> 'endorsed' THEN standing
        WHEN refusal IS NOT NULL THEN 'refused'
        WHEN NOT connected THEN 'offline'
        WHEN stale THEN 'stale'
        ELSE 'online' END) STORED,
    desired_sequence bigint NOT NULL DEFAULT 1,
    published_sequence bigint NOT NULL DEFAULT 0,
    reported_sequence numeric NOT NULL DEFAULT 0,
    reported_apps jsonb NOT NULL DEFAULT '{}'
);
CREATE UNIQUE INDEX devices_by_name ON devices (name) WHERE name IS NOT NULL;
CREATE INDEX ON devices (lower(name)) WHERE name IS NOT NULL;
CREATE INDEX ON devices USING gin (name gin_trgm_ops) WHERE name IS NOT NULL;
CREATE INDEX ON devices USING gin (labels) WHERE labels IS NOT NULL;
CREATE INDEX ON devices (group_name, id) WHERE group_name IS NOT NULL;
CREATE INDEX ON devices (status, id);
CREATE INDEX ON devices (attested_at) WHERE attested_at IS NOT NULL AND NOT stale;
CREATE INDEX ON devices (id) WHERE connected AND published_sequence <> desired_sequence;

-- Sums of these rows count the boards. Writers only append, so they never wait for each other.
CREATE TABLE device_counts (
    status text COLLATE "C" NOT NULL,
    group_name text COLLATE "C",
    boards bigint NOT NULL
);
CREATE FUNCTION count_devices() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO device_counts SELECT status, group_name, count(*) FROM added GROUP BY 1, 2;
    ELSE
        INSERT INTO device_counts VALUES (OLD.status, OLD.group_name, -1);
        IF TG_OP = 'UPDATE' THEN
            INSERT INTO device_counts VALUES (NEW.status, NEW.group_name, 1);
        END IF;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON devices REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION count_devices();
CREATE TRIGGER changed AFTER UPDATE ON devices FOR EACH ROW
    WHEN (OLD.status <> NEW.status OR OLD.group_name IS DISTINCT FROM NEW.group_name)
    EXECUTE FUNCTION count_devices();
CREATE TRIGGER removed AFTER DELETE ON devices FOR EACH ROW EXECUTE FUNCTION count_devices();

CREATE TABLE protected_groups (name text COLLATE "C" PRIMARY KEY);
CREATE TABLE newly_revoked (device_id text COLLATE "C" PRIMARY KEY);  -- yet to be reassigned
CREATE TABLE broker_bans (
    device_id text COLLATE "C" PRIMARY KEY,
    since timestamptz  -- NULL once it is lifted
);

CREATE TABLE firmware (
    board text,
    version bigint,
    optee_hash bytea,
    ta_hash bytea,
    accepted_at timestamptz NOT NULL DEFAULT now(),
    retired_at timestamptz,
    PRIMARY KEY (board, version, optee_hash, ta_hash)
);
CREATE TABLE firmware_minimums (board text PRIMARY KEY, version bigint NOT NULL);
"""

_APPS = """
CREATE TABLE releases (
    id bytea PRIMARY KEY,
    wasm bytea NOT NULL,  -- kept to compile again for a later runtime or key
    wasm_hash bytea NOT NULL,
    manifest bytea NOT NULL,
    arguments text[] NOT NULL,
    environment text[] NOT NULL,
    bundle_hash bytea NOT NULL UNIQUE,
    bundle_size bigint NOT NULL,
    signer bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE bundle_chunks (
    bundle_hash bytea REFERENCES releases (bundle_hash),
    start bigint,
    data bytea NOT NULL,
    PRIMARY KEY (bundle_hash, start)
);
CREATE TABLE uploaders (
    release bytea REFERENCES releases,
    caller text,
    PRIMARY KEY (release, caller)
);
CREATE TABLE approvals (
    app text,
    release bytea REFERENCES releases,
    vetted boolean NOT NULL,  -- approved by an operator, and not only by a developer
    approved_at timestamptz NOT NULL DEFAULT now(),
    retired_at timestamptz,
    PRIMARY KEY (app, release)
);
-- What an operator has approved a release to be started with.
CREATE TABLE vetted_settings (
    app text NOT NULL,
    release bytea NOT NULL,
    arguments text[] NOT NULL,
    environment text[] NOT NULL,
    FOREIGN KEY (app, release) REFERENCES approvals
);
CREATE INDEX ON vetted_settings (app, release);
-- Apps that have had a secret for vetted launches only. Their volumes may hold it, so these stay.
CREATE TABLE guarded_apps (app text PRIMARY KEY);

CREATE SEQUENCE desired_sequence START 2;
CREATE TABLE deployments (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    app text NOT NULL,
    release bytea NOT NULL,
    target_kind text NOT NULL CHECK (target_kind IN ('all', 'group', 'device')),
    target text COLLATE "C" NOT NULL,
    arguments text[] NOT NULL,
    environment text[] NOT NULL,
    launch_vetted boolean NOT NULL,  -- its arguments and environment are in vetted_settings
    finished boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (target_kind, target, app),
    FOREIGN KEY (app, release) REFERENCES approvals
);
-- One statement writes these, from the tables that they name. Foreign keys would triple its cost.
CREATE TABLE assignments (
    device_id text COLLATE "C",
    app text,
    deployment bigint NOT NULL,
    launch_sequence bigint NOT NULL,
    started boolean NOT NULL DEFAULT false,  -- the board has reported it running or exited
    PRIMARY KEY (device_id, app)
);
CREATE INDEX ON assignments (deployment, started);
-- A signed launch record can outlive its deployment, so these stay.
CREATE TABLE unvetted_launches (
    device_id text COLLATE "C",
    app text,
    sequence numeric,
    PRIMARY KEY (device_id, app, sequence)
);

CREATE TABLE secrets (
    app text,
    name text,
    version integer NOT NULL,
    groups text[],  -- NULL grants it to the app on every board
    unvetted boolean NOT NULL DEFAULT false,  -- also to what only a developer has approved
    PRIMARY KEY (app, name)
);
CREATE TABLE secret_versions (
    id bytea PRIMARY KEY REFERENCES data_keys ON DELETE CASCADE,
    app text NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    size bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (app, name, version),
    FOREIGN KEY (app, name) REFERENCES secrets
);
CREATE TABLE secret_chunks (
    secret_version bytea REFERENCES data_keys ON DELETE CASCADE,
    number integer,
    sealed bytea NOT NULL,
    PRIMARY KEY (secret_version, number)
);
ALTER TABLE secret_chunks ALTER sealed SET STORAGE EXTERNAL;  -- ciphertext does not compress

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
CREATE INDEX ON app_logs USING brin (time);
"""

_ATTESTATION = """
-- Replicas keep policy in memory only for as long as this number stays the same. It is counted
-- before a statement takes other locks, so that writers queue and do not deadlock.
CREATE TABLE policy (single boolean PRIMARY KEY CHECK (single), version bigint NOT NULL);
INSERT INTO policy VALUES (true, 0);
CREATE FUNCTION count_policy() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN UPDATE policy SET version = version + 1; RETURN NULL; END $$;

-- A crash or a failover empties an unlogged table, so a used row can never come back unused.
CREATE UNLOGGED TABLE tickets (
    id bytea PRIMARY KEY,  -- a session's id, or a challenge
    owner text NOT NULL,
    sealed bytea NOT NULL,
    expires_at timestamptz NOT NULL,
    used boolean NOT NULL DEFAULT false
) WITH (fillfactor = 50);
CREATE TABLE attestations (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL DEFAULT now(),
    purpose text NOT NULL,
    code integer NOT NULL,
    from_stranger boolean NOT NULL,
    device_id text COLLATE "C",
    app text COLLATE "C",
    evidence bytea,
    secret text,
    secret_version integer,
    finding text  -- JSON, but a board can put NUL in it, which jsonb refuses
);
CREATE INDEX ON attestations (device_id, id);
CREATE INDEX ON attestations (app, id);
CREATE INDEX ON attestations (id) WHERE from_stranger;
CREATE INDEX ON attestations (id) WHERE code <> 0;
CREATE INDEX ON attestations USING brin (time);
"""

_APP_DATA = """
CREATE TABLE readers (
    id text PRIMARY KEY,
    app text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON readers (app);
-- One row for each run that has published. It stays, or root could replay that run.
CREATE TABLE publishers (
    run bytea PRIMARY KEY,
    passed numeric NOT NULL  -- publications below this number are done with
);
-- It outlives the app's assignment, as the volume does.
CREATE TABLE volume_generations (
    device_id text COLLATE "C" NOT NULL,
    app text COLLATE "C" NOT NULL,
    generation bigint NOT NULL,
    PRIMARY KEY (device_id, app)
);
"""

_POLICY_TABLES = ("firmware", "firmware_minimums", "protected_groups", "approvals", "secrets")


def upgrade() -> None:
    run_script(_KEYS + _ACCESS + _DEVICES + _APPS + _ATTESTATION + _APP_DATA)
    for table in _POLICY_TABLES:
        run_script(
            f"""CREATE TRIGGER policy BEFORE INSERT OR UPDATE OR DELETE ON {table}
                EXECUTE FUNCTION count_policy()"""
        )
