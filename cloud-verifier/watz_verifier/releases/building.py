"""From an uploaded module to stored, signed bundles."""

import asyncio
import os

from watz_sdk.compiler import compile_module
from watz_sdk.errors import WatzError
from watz_sdk.formats.bundle import TARGET, encrypt_code, release_id, sign_bundle
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.keys import point_of
from watz_sdk.formats.manifest import Manifest
from watz_sdk.formats.mqtt import CHUNK_SIZE
from watz_sdk.project import embedded_settings
from watz_sdk.wasm import initial_memory
from watz_verifier.audit.store import SYSTEM, audited
from watz_verifier.calls import Incoming
from watz_verifier.context import Context
from watz_verifier.database import Connection
from watz_verifier.keys.online import OnlineKeys
from watz_verifier.keys.wrapping import DATA_KEY_SIZE, store_data_key
from watz_verifier.releases.confidential import ReleaseKey
from watz_verifier.rollouts.assignments import reassign_app, renumber


async def build_release(call: Incoming, wasm: bytes) -> bytes:
    """Return the release's id. A module that was built before is not compiled again."""
    keys = call.context.keys
    settings = await asyncio.to_thread(embedded_settings, wasm)  # refuses all but WebAssembly
    wasm_hash = await asyncio.to_thread(sha256, wasm)
    release = release_id(wasm_hash, settings.manifest)
    if known := await call.pool.fetchrow(
        """SELECT signer FROM releases LEFT JOIN bundles ON release = id AND target = $2
           WHERE id = $1""",
        *(release, TARGET),
    ):
        if known["signer"] not in keys.listed.release_keys:
            await rebuild_release(call.context, keys, release)
        return release

    data_key = os.urandom(DATA_KEY_SIZE)
    key = ReleaseKey(data_key) if settings.manifest.confidential else None
    bundle = await _compile(call.context, keys, wasm, settings.manifest, key)
    stored = await asyncio.to_thread(key.seal_module, wasm) if key else wasm
    async with call.change("release.upload", release.hex()) as change:
        is_new = await change.db.fetchval(
            """INSERT INTO releases (id, wasm, wasm_hash, manifest, arguments, environment,
                                     initial_memory)
               VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING true""",
            *(release, stored, wasm_hash, settings.manifest.encode(), settings.arguments),
            *(settings.environment, initial_memory(wasm)),
        )
        if is_new and key:
            key_id = await store_data_key(change.db, keys.ring, data_key)
            await change.db.execute(
                "UPDATE releases SET data_key = $2 WHERE id = $1", release, key_id
            )
        if is_new:
            await _store_bundle(change.db, keys, release, bundle)
        change.note(wasm_hash=wasm_hash.hex())
    return release


async def rebuild_release(context: Context, keys: OnlineKeys, release: bytes) -> None:
    """Give it a bundle for our compiler's target that these keys have signed, and tell its boards.

    From the stored module, so that a new key vouches for nothing on the old one's word.
    """
    is_built = "SELECT true FROM bundles WHERE (release, target, signer) = ($1, $2, $3)"
    wanted = release, TARGET, point_of(keys.release)
    if await context.pool.fetchval(is_built, *wanted):
        return
    wasm, key = await _stored_module(context, keys, release)
    manifest = (await asyncio.to_thread(embedded_settings, wasm)).manifest
    if release_id(sha256(wasm), manifest) != release or manifest.confidential != bool(key):
        raise WatzError(f"The stored module of release {release.hex()} has been altered.")
    bundle = await _compile(context, keys, wasm, manifest, key)
    async with audited(
        context, SYSTEM, None, "release.rebuild", release.hex(), fleet=True
    ) as change:
        change.note(target=TARGET)
        if await change.db.fetchval(is_built, *wanted):
            return  # another replica was quicker
        is_replaced = await change.db.fetchval(
            "DELETE FROM bundles WHERE release = $1 AND target = $2 RETURNING true", release, TARGET
        )
        await _store_bundle(change.db, keys, release, bundle)
        await renumber(change.db, release)
        if not is_replaced:  # it now fits boards that it did not
            apps = "SELECT app FROM approvals WHERE release = $1"
            for (app,) in await change.db.fetch(apps, release):
                await reassign_app(change.db, app)


async def _stored_module(
    context: Context, keys: OnlineKeys, release: bytes
) -> tuple[bytes, ReleaseKey | None]:
    ((stored, key_id, wrapped),) = await context.pool.fetch(
        """SELECT wasm, data_key, wrapped FROM releases r LEFT JOIN data_keys k ON k.id = data_key
           WHERE r.id = $1""",
        release,
    )
    if key_id is None:
        return stored, None
    key = ReleaseKey(keys.ring.unwrap(wrapped, key_id))
    return await asyncio.to_thread(key.open_module, stored), key


async def _compile(
    context: Context, keys: OnlineKeys, wasm: bytes, manifest: Manifest, key: ReleaseKey | None
) -> bytes:
    def compile_and_sign() -> bytes:
        aot = compile_module(wasm)
        aot = encrypt_code(key.code_key, aot) if key else aot
        return sign_bundle(keys.release, wasm_hash=sha256(wasm), manifest=manifest, aot=aot)

    async with context.compilers:
        return await asyncio.to_thread(compile_and_sign)


async def _store_bundle(db: Connection, keys: OnlineKeys, release: bytes, bundle: bytes) -> None:
    bundle_hash = await asyncio.to_thread(sha256, bundle)
    await db.execute(
        "INSERT INTO bundles VALUES ($1, $2, $3, $4, $5)",
        *(release, TARGET, bundle_hash, len(bundle), point_of(keys.release)),
    )
    starts = range(0, len(bundle), CHUNK_SIZE)
    await db.executemany(
        "INSERT INTO bundle_chunks VALUES ($1, $2, $3)",
        ((bundle_hash, start, bundle[start : start + CHUNK_SIZE]) for start in starts),
    )
