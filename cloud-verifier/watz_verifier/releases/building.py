"""From an uploaded module to a stored, signed bundle."""

import asyncio

from watz_sdk.compiler import compile_module
from watz_sdk.formats.bundle import release_id, sign_bundle
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.mqtt import CHUNK_SIZE
from watz_sdk.project import AppSettings, embedded_settings
from watz_verifier.context import Context


async def build_release(context: Context, wasm: bytes) -> bytes:
    """Return the release's id. A module that was built before is not compiled again."""
    settings = await asyncio.to_thread(embedded_settings, wasm)  # refuses all but WebAssembly
    wasm_hash = await asyncio.to_thread(sha256, wasm)
    release = release_id(wasm_hash, settings.manifest)
    if await context.pool.fetchval("SELECT true FROM releases WHERE id = $1", release):
        return release

    def compile_and_sign() -> tuple[bytes, bytes]:
        aot, key = compile_module(wasm), context.keys.release
        bundle = sign_bundle(key, wasm_hash=wasm_hash, manifest=settings.manifest, aot=aot)
        return bundle, sha256(bundle)

    async with context.compilers:
        bundle, bundle_hash = await asyncio.to_thread(compile_and_sign)
    await _store(context, wasm, wasm_hash, settings, bundle, bundle_hash)
    return release


async def _store(
    context: Context,
    wasm: bytes,
    wasm_hash: bytes,
    settings: AppSettings,
    bundle: bytes,
    bundle_hash: bytes,
) -> None:
    manifest = settings.manifest
    async with context.pool.acquire() as connection, connection.transaction():
        is_new = await connection.fetchval(
            """INSERT INTO releases VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
               ON CONFLICT DO NOTHING RETURNING true""",
            *(release_id(wasm_hash, manifest), wasm, wasm_hash, manifest.encode()),
            *(settings.arguments, settings.environment, bundle_hash, len(bundle)),
        )
        if is_new:
            starts = range(0, len(bundle), CHUNK_SIZE)
            await connection.executemany(
                "INSERT INTO bundle_chunks VALUES ($1, $2, $3)",
                ((bundle_hash, start, bundle[start : start + CHUNK_SIZE]) for start in starts),
            )
