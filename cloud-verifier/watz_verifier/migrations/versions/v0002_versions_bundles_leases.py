"""Versions of an app, bundles for several targets, confidential releases, and leases."""

from watz_verifier.migrations import run_script

revision = "0002"
down_revision = "0001"

_SCRIPT = """
ALTER TABLE approvals ADD version integer;  -- 1, 2, 3 within the app, by first approval
UPDATE approvals a SET version = (SELECT count(*) FROM approvals b
    WHERE b.app = a.app AND (b.approved_at, b.release) <= (a.approved_at, a.release));
ALTER TABLE approvals ALTER version SET NOT NULL, ADD UNIQUE (app, version);
CREATE TABLE minimum_versions (app text PRIMARY KEY, version integer NOT NULL);

-- Set for a confidential release, whose `wasm` is then sealed.
ALTER TABLE releases ADD data_key bytea REFERENCES data_keys;
CREATE TABLE bundles (
    release bytea REFERENCES releases,
    target text,
    bundle_hash bytea NOT NULL UNIQUE,
    bundle_size bigint NOT NULL,
    signer bytea NOT NULL,
    PRIMARY KEY (release, target)
);
INSERT INTO bundles SELECT id, 'aarch64-wamr2.4.3-1', bundle_hash, bundle_size, signer
    FROM releases;
ALTER TABLE bundle_chunks DROP CONSTRAINT bundle_chunks_bundle_hash_fkey,
    ADD FOREIGN KEY (bundle_hash) REFERENCES bundles (bundle_hash) ON DELETE CASCADE;
ALTER TABLE releases DROP bundle_hash, DROP bundle_size, DROP signer;

-- A lease outlives its secret, or deleting the secret would set its holders free.
CREATE TABLE leases (
    app text,
    secret text,
    seconds integer NOT NULL,
    PRIMARY KEY (app, secret)
);

CREATE TRIGGER policy BEFORE INSERT OR UPDATE OR DELETE ON minimum_versions
    EXECUTE FUNCTION count_policy();
CREATE TRIGGER policy BEFORE INSERT OR UPDATE OR DELETE ON leases EXECUTE FUNCTION count_policy();
"""


def upgrade() -> None:
    run_script(_SCRIPT)
