"""The operator's calls on boards."""

import re

from fastapi import APIRouter

from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import load_point
from watz_verifier.context import Verifier
from watz_verifier.database import Database
from watz_verifier.deployments.assignments import changing_fleet, reassign
from watz_verifier.deployments.targets import EVERY_BOARD, Target
from watz_verifier.devices import store
from watz_verifier.devices.store import Device
from watz_verifier.inputs import Body, Name, PageSize, Reference

router = APIRouter(prefix="/devices")


class Endorsement(Body):
    device: Reference  # a public key, or a board that is already listed
    name: Name | None = None
    group: Name | None = None


@router.get("")
async def list_devices(
    verifier: Verifier, after: Reference | None = None, limit: PageSize = 1000
) -> list[Device]:
    return await store.page(verifier.pool, after or "", limit)


@router.get("/{device}")
async def show_device(verifier: Verifier, device: Reference) -> Device:
    return await store.find(verifier.pool, device)


@router.post("")
async def endorse_device(verifier: Verifier, endorsement: Endorsement) -> Device:
    for label in filter(None, (endorsement.name, endorsement.group)):
        if label == EVERY_BOARD or re.fullmatch("[0-9a-f]{32}", label):
            raise WatzError(f"{label} would be mistaken for another target. Choose another name.")
    async with changing_fleet(verifier.pool) as connection:
        point = await _public_key(connection, endorsement.device)
        device_id = await store.endorse(connection, point, endorsement.name, endorsement.group)
        await reassign(connection, Target("device", device_id))
        return await store.find(connection, device_id)


@router.post("/{device}/revoke")
async def revoke_device(verifier: Verifier, device: Reference) -> Device:
    async with changing_fleet(verifier.pool) as connection:
        device_id = (await store.find(connection, device)).id
        await store.revoke(connection, device_id)
        await reassign(connection, Target("device", device_id))
        return await store.find(connection, device_id)


async def _public_key(database: Database, reference: str) -> bytes:
    if len(reference) < 64:
        return bytes.fromhex((await store.find(database, reference)).public_key)
    if not re.fullmatch("04[0-9a-fA-F]{128}", reference):
        raise WatzError("A public key is an uncompressed P-256 point: 130 hex digits, from 04.")
    point = bytes.fromhex(reference)
    load_point(point)
    return point
