"""From an uploaded module to a stored, signed bundle."""

import asyncio

from watz_sdk.compiler import compile_module
from watz_sdk.errors import WatzError
from watz_sdk.formats.bundle import release_id, sign_bundle
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.keys import point_of
from watz_sdk.formats.manifest import Manifest
from watz_sdk.formats.mqtt import CHUNK_SIZE
from watz_sdk.project import embedded_settings
from watz_verifier.audit.store import SYSTEM, audited
from watz_verifier.calls import Incoming
from watz_verifier.context import Context
from watz_verifier.database import Connection
from watz_verifier.keys.online import OnlineKeys
from watz_verifier.rollouts.assignments import renumber


async def build_release(call: Incoming, wasm: bytes) -> bytes:
    """Return the release's id. A module that was built before is not compiled again."""
    keys = call.context.keys
    settings = await asyncio.to_thread(embedded_settings, wasm)  # refuses all but WebAssembly
    wasm_hash = await asyncio.to_thread(sha256, wasm)
    release = release_id(wasm_hash, settings.manifest)
    if signer := await call.pool.fetchval("SELECT signer FROM releases WHERE id = $1", release):
        if signer not in keys.listed.release_keys:
            await rebuild_release(call.context, keys, release)
        return release

    bundle, bundle_hash = await _compile(call.context, keys, wasm, settings.manifest)
    async with call.change("release.upload", release.hex()) as change:
        is_new = await change.db.fetchval(
            """INSERT INTO releases VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
               ON CONFLICT DO NOTHING RETURNING true""",
            *(release, wasm, wasm_hash, settings.manifest.encode(), settings.arguments),
            *(settings.environment, bundle_hash, len(bundle), point_of(keys.release)),
        )
        if is_new:
            await _store_chunks(change.db, bundle, bundle_hash)
        change.note(wasm_hash=wasm_hash.hex())
    return release


async def rebuild_release(context: Context, keys: OnlineKeys, release: bytes) -> None:
    """Give it a bundle that these keys have signed, and tell the boards that have it."""
    signer, stale = point_of(keys.release), "FROM releases WHERE id = $1 AND signer <> $2"
    if not (wasm := await context.pool.fetchval(f"SELECT wasm {stale}", release, signer)):
        return
    manifest = (await asyncio.to_thread(embedded_settings, wasm)).manifest
    if release_id(sha256(wasm), manifest) != release:
        raise WatzError(f"The stored module of release {release.hex()} has been altered.")
    bundle, bundle_hash = await _compile(context, keys, wasm, manifest)
    async with audited(
        context, SYSTEM, None, "release.rebuild", release.hex(), fleet=True
    ) as change:
        old = f"bundle_hash = (SELECT bundle_hash {stale})"
        if await change.db.execute(f"DELETE FROM bundle_chunks WHERE {old}", release, signer) == (
            "DELETE 0"
        ):
            return  # another replica was quicker
        await change.db.execute(
            "UPDATE releases SET bundle_hash = $2, bundle_size = $3, signer = $4 WHERE id = $1",
            *(release, bundle_hash, len(bundle), signer),
        )
        await _store_chunks(change.db, bundle, bundle_hash)
        await renumber(change.db, release)


async def _compile(
    context: Context, keys: OnlineKeys, wasm: bytes, manifest: Manifest
) -> tuple[bytes, bytes]:
    def compile_and_sign() -> tuple[bytes, bytes]:
        aot = compile_module(wasm)
        bundle = sign_bundle(keys.release, wasm_hash=sha256(wasm), manifest=manifest, aot=aot)
        return bundle, sha256(bundle)

    async with context.compilers:
        return await asyncio.to_thread(compile_and_sign)


async def _store_chunks(db: Connection, bundle: bytes, bundle_hash: bytes) -> None:
    starts = range(0, len(bundle), CHUNK_SIZE)
    await db.executemany(
        "INSERT INTO bundle_chunks VALUES ($1, $2, $3)",
        ((bundle_hash, start, bundle[start : start + CHUNK_SIZE]) for start in starts),
    )
