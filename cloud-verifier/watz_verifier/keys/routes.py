"""How far a rotation has come."""

from pydantic import BaseModel, Field

from watz_sdk.formats.keys import point_of
from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.releases.recompiling import TO_SIGN
from watz_verifier.routing import Routes

routes = Routes("keys")


class KeyReport(BaseModel):
    serial: int = Field(description="Of the key list.")
    replicas: list[str] = Field(description="The fingerprints of the key folders in use.")
    boards_behind: int = Field(description="Connected boards that lack this key list.")
    bundles_to_sign: int
    keys_to_wrap: int


@routes.get("/v1/keys", Role.OPERATOR)
async def show_keys(call: Call) -> KeyReport:
    keys = call.context.keys
    (row,) = await call.pool.fetch(
        f"""SELECT ARRAY(SELECT DISTINCT keys FROM replicas
                         WHERE seen_at > now() - interval '30 s') AS replicas,
                   (SELECT count(*) FROM devices
                    WHERE status IN ('online', 'stale', 'refused') AND connected
                      AND reported_sequence < (SELECT max(first_sequence) FROM key_lists)
                   ) AS boards_behind,
                   (SELECT count(*) {TO_SIGN}) AS bundles_to_sign,
                   (SELECT count(*) FROM data_keys WHERE wrapped_by <> $2) AS keys_to_wrap""",
        *(point_of(keys.release), keys.ring.current),
    )
    return KeyReport(serial=keys.listed.serial, **row)
