"""The operator's calls on boards."""

import re
from typing import Annotated

from pydantic import Field

from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import load_point
from watz_verifier.access.roles import Role
from watz_verifier.audit.store import Change
from watz_verifier.calls import Call
from watz_verifier.database import Database
from watz_verifier.devices import search, sorting, store
from watz_verifier.devices.store import Device
from watz_verifier.inputs import Body, Line, Name, PageSize, Reference, Title
from watz_verifier.problems import Conflict
from watz_verifier.rollouts.assignments import reassign
from watz_verifier.rollouts.desired import ask_to_attest
from watz_verifier.rollouts.revoked import reassign_later
from watz_verifier.rollouts.targets import Target
from watz_verifier.routing import Routes
from watz_verifier.webhooks.events import Event, announce

routes = Routes("devices")

_MOST_LABELS = 32


class Endorsement(Body):
    device: Reference = Field(description="A public key in hex, or a listed board's id.")
    name: Title | None = None
    group: Title | None = None


class Description(Body):
    name: Title | None = None
    group: Title | None = None
    labels: dict[Name, Line | None] = Field(default={}, examples=[{"site": "Bern"}])


@routes.get("/v1/devices", Role.VIEWER)
async def list_devices(
    call: Call,
    wanted: search.Wanted,
    after: Annotated[Line | None, Field(description="The last id of the page before.")] = None,
    limit: PageSize = 100,
) -> list[Device]:
    """In the order of their ids."""
    rows = await search.page(call.pool, wanted, after or "", limit)
    return [Device(**row).with_only(call.caller.only_apps) for row in rows]


@routes.get("/v1/sorted-devices", Role.VIEWER)
async def list_sorted_devices(
    call: Call,
    wanted: search.Wanted,
    order: sorting.Order = "name",
    descending: bool = False,
    skip: Annotated[int, Field(ge=0, lt=sorting.DEEPEST)] = 0,
    limit: PageSize = 100,
) -> list[Device]:
    """For people: a page from the first 10,000 in that order. `/v1/devices` reaches them all."""
    rows = await sorting.sorted_page(call.pool, wanted, order, descending, skip, limit)
    return [Device(**row).with_only(call.caller.only_apps) for row in rows]


@routes.get("/v1/device-count", Role.VIEWER)
async def count_devices(call: Call, wanted: search.Wanted) -> search.Count:
    return await search.count(call.pool, wanted)


@routes.get("/v1/devices/{device}", Role.VIEWER)
async def show_device(call: Call, device: Reference) -> Device:
    return (await store.find(call.pool, device)).with_only(call.caller.only_apps)


@routes.post("/v1/devices", Role.OPERATOR)
async def endorse_device(call: Call, asked: Endorsement) -> Device:
    """Trust a key. For a board that is endorsed already, this sets its name or group."""
    async with call.change("device.endorse", fleet=True) as change:
        point = await _public_key(change.db, asked.device)
        device = await store.find(change.db, await store.endorse(change.db, point))
        given = asked.model_dump(exclude={"device"}, exclude_none=True)
        return await _describe(change, device, Description(**given))


@routes.patch("/v1/devices/{device}", Role.OPERATOR)
async def describe_device(call: Call, device: Reference, asked: Description) -> Device:
    """What is left out stays. Null removes a name, a group or a label."""
    async with call.change("device.describe", fleet=True) as change:
        return await _describe(change, await store.hold(change.db, device), asked)


@routes.post("/v1/devices/{device}/revoke", Role.OPERATOR)
async def revoke_device(call: Call, device: Reference) -> Device:
    """For a key that may be in other hands. It can never be endorsed again."""
    async with call.change("device.revoke") as change:
        found = await store.hold(change.db, device)
        await store.revoke(change.db, found)
        await reassign_later(change.db, found.id)
        return await _see_off(change, found, Event.REVOKED)


@routes.post("/v1/devices/{device}/decommission", Role.OPERATOR)
async def decommission_device(call: Call, device: Reference) -> Device:
    """For a board that leaves in good order. It is told to remove its apps, and may come back."""
    async with call.change("device.decommission", fleet=True) as change:
        found = await store.hold(change.db, device)
        await store.decommission(change.db, found)
        await reassign(change.db, Target("device", found.id))
        return await _see_off(change, found, Event.DECOMMISSIONED)


@routes.post("/v1/devices/{device}/attest", Role.OPERATOR, status_code=202)
async def attest_device(call: Call, device: Reference) -> Device:
    """Ask it to attest now, or when it next connects. `attested_at` moves once it has."""
    async with call.change("device.attest") as change:
        found = await store.find(change.db, device)
        if not found.is_endorsed:
            raise Conflict(f"Board {found.id} is {found.status}. Only endorsed boards are asked.")
        await ask_to_attest(change.db, "id = $1", found.id)
        change.note(found.id)
        return found


async def _describe(change: Change, device: Device, asked: Description) -> Device:
    given = asked.model_dump(exclude_unset=True)
    labels = {k: v for k, v in (device.labels | asked.labels).items() if v is not None}
    if len(labels) > _MOST_LABELS:
        raise WatzError(f"The board would be over the limit of {_MOST_LABELS} labels.")
    name, group = given.get("name", device.name), given.get("group", device.group)
    await store.describe(change.db, device.id, name, group, labels)
    await reassign(change.db, Target("device", device.id))
    change.note(device.id, **given)
    return await store.find(change.db, device.id)


async def _see_off(change: Change, before: Device, event: Event) -> Device:
    after = await store.find(change.db, before.id)
    if after.status != before.status:
        await announce(change.db, event, {"device": before.id, "name": before.name})
    change.note(before.id, name=before.name, group=before.group)
    return after


async def _public_key(database: Database, reference: str) -> bytes:
    if not re.fullmatch("[0-9a-fA-F]{64,}", reference):
        found = await store.find(database, reference)
        # A stranger can make a key whose id starts like the one that an operator is about to type.
        if not found.is_endorsed and len(reference) < 16 and reference != found.name:
            raise WatzError("To endorse a board, give 16 or more digits of its id.")
        return bytes.fromhex(found.public_key)
    if len(reference) != 130:
        raise WatzError("A public key is an uncompressed P-256 point: 130 hex digits, from 04.")
    point = bytes.fromhex(reference)
    load_point(point)
    return point
