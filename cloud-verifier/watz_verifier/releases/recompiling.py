"""Keeps every approved release compiled for this verifier's target, and signed by its key.

Bundles for earlier targets stay, for the boards whose firmware is not yet updated.
"""

import logging
import time

from watz_sdk.errors import WatzError
from watz_sdk.formats.bundle import TARGET
from watz_sdk.formats.keys import point_of
from watz_verifier.context import Context
from watz_verifier.releases.building import rebuild_release

_log = logging.getLogger(__name__)
_RETRY_SECONDS = 600

_APPROVED = "(SELECT release FROM approvals WHERE retired_at IS NULL)"
# Bundles that a board may be given, with another signer than $1.
TO_SIGN = f"""FROM bundles b WHERE signer <> $1 AND release IN {_APPROVED}
              AND (target = '{TARGET}'
                   OR EXISTS (SELECT FROM devices d WHERE d.target = b.target COLLATE "C"
                              AND d.target <> '' AND standing = 'endorsed'))"""


class _Failed(dict[bytes, float]):
    """When to try again. One module that no longer compiles must not hold up the others."""


async def recompile(context: Context) -> None:
    keys, failed = context.keys, context.part(_Failed)
    # Those of rollouts come first, and at random, so that replicas share the work.
    releases = await context.pool.fetch(
        f"""SELECT id FROM releases WHERE id IN {_APPROVED}
              AND id NOT IN (SELECT release FROM bundles WHERE signer = $1 AND target = $3)
              AND $2 >= (SELECT max(serial) FROM key_lists)
            ORDER BY NOT EXISTS (SELECT FROM rollouts WHERE release = releases.id), random()""",
        *(point_of(keys.release), keys.listed.serial, TARGET),
    )
    for (release,) in releases:
        if failed.get(release, 0) > time.monotonic():
            continue
        try:
            await rebuild_release(context, keys, release)
        except WatzError as error:
            failed[release] = time.monotonic() + _RETRY_SECONDS
            _log.error("Could not compile release %s again: %s", release.hex(), error)
