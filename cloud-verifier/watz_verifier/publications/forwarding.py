"""Opens a board's publications, appraises the app that made them, and passes each on once."""

import base64
import itertools
import logging
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass

from watz_sdk.codes import Code
from watz_sdk.formats import publication as wire
from watz_sdk.formats.evidence import Evidence
from watz_sdk.formats.keys import key_id, point_of
from watz_sdk.formats.publication import Publication
from watz_sdk.formats.refusal import Refusal, require
from watz_verifier.attestation.appraisal import appraise_publisher
from watz_verifier.attestation.facts import app_facts, board_facts, look_up
from watz_verifier.context import Context
from watz_verifier.results import ear

_log = logging.getLogger(__name__)

# Sends to a topic, and returns once the broker has the message.
Publish = Callable[[str, bytes], Awaitable[None]]


@dataclass(frozen=True)
class _Sender:
    key: bytes
    run: bytes
    app: str
    facts: dict[str, str]


def topic_of(app: str, reader: str) -> str:
    return f"results/{app}/{reader}"


async def forward(context: Context, device_id: str, batch: bytes, publish: Publish) -> bool:
    """Return whether the board may forget the batch.

    What is refused for good is dropped, or it would block the queue. What may yet pass waits.
    """
    # A replica that lacks the newest keys could not tell a good publication from a forged one.
    if not await context.quick.fetchval(
        """SELECT true FROM devices WHERE id = $1 AND standing = 'endorsed'
           AND NOT EXISTS (SELECT FROM key_lists WHERE serial > $2)""",
        *(device_id, context.keys.listed.serial),
    ):
        return False
    decoded = _decoded(context, device_id, batch)
    for _, group in itertools.groupby(decoded, lambda p: (p.recipient_id, p.sender, p.evidence)):
        publications = list(group)
        try:
            sender = await _identify(context, device_id, publications[0])
        except Refusal as refusal:
            _note_refused(context, device_id, refusal.code, len(publications))
        else:
            if sender is None or not await _pass_on(context, sender, publications, publish):
                return False
    return True


def _decoded(context: Context, device_id: str, batch: bytes) -> Iterator[Publication]:
    for encoded in wire.decode_batch(batch):
        try:
            yield Publication.decode(encoded)
        except Refusal as refusal:
            _note_refused(context, device_id, refusal.code)


async def _identify(context: Context, device_id: str, publication: Publication) -> _Sender | None:
    """None while nobody has yet said anything of the board's firmware."""
    ours = {key_id(point_of(key)): key for key in context.keys.publish}
    if (recipient := ours.get(publication.recipient_id)) is None:
        raise Refusal(Code.UNKNOWN_SIGNER)
    evidence = Evidence.verify(publication.evidence)
    require(evidence.device_id == device_id, "It is another board's.", Code.WRONG_DEVICE)

    anchor = wire.anchor_of(publication.sender, point_of(recipient))
    listing = await look_up(context, evidence)
    board = await board_facts(context, listing, evidence)
    app = await app_facts(context, listing, evidence, None)
    if refused := appraise_publisher(evidence, anchor, board, app):
        if refused.code is Code.FIRMWARE_NOT_ACCEPTED and not await context.quick.fetchval(
            "SELECT true FROM firmware WHERE optee_hash = $1 AND ta_hash = $2",
            *(evidence.firmware.optee_hash, evidence.firmware.ta_hash),
        ):
            return None
        raise Refusal(refused.code)
    sealed = evidence.identity
    assert sealed is not None  # its release was found approved
    facts = {
        "device": device_id,
        "app": sealed.app,
        "release": sealed.release.hex(),
        "wasm_hash": sealed.wasm_hash.hex(),
        "run": anchor[:16].hex(),
    }
    return _Sender(
        wire.key_of(recipient, publication.sender, anchor), anchor[:16], sealed.app, facts
    )


async def _pass_on(
    context: Context, sender: _Sender, publications: list[Publication], publish: Publish
) -> bool:
    """False if the app has no reader yet."""
    readers = await context.quick.fetch("SELECT id FROM readers WHERE app = $1", sender.app)
    if not readers:
        return False
    # The row's lock keeps two replicas from passing on the same batch. The mark moves last, so
    # that a crash repeats a publication rather than losing it.
    async with context.quick.acquire() as db, db.transaction():
        passed = await db.fetchval(
            """INSERT INTO publishers AS p VALUES ($1, 0)
               ON CONFLICT (run) DO UPDATE SET passed = p.passed RETURNING passed""",
            sender.run,
        )
        for publication in publications:
            if publication.number >= passed and (token := _signed(context, sender, publication)):
                for (reader,) in readers:
                    await publish(topic_of(sender.app, reader), token)
                context.metrics.publications.labels(Code.OK.slug).inc()
                passed = publication.number + 1
        await db.execute("UPDATE publishers SET passed = $2 WHERE run = $1", sender.run, passed)
    return True


def _signed(context: Context, sender: _Sender, publication: Publication) -> bytes | None:
    """As a JWT, because the broker is not trusted to say who made it."""
    try:
        data = base64.b64encode(publication.open(sender.key)).decode()
    except Refusal as refusal:
        _note_refused(context, sender.facts["device"], refusal.code)
        return None
    claims = {**sender.facts, "number": publication.number, "data": data}
    return ear.sign(context.keys, claims).encode()


def _note_refused(context: Context, device_id: str, code: Code, count: int = 1) -> None:
    context.metrics.publications.labels(code.slug).inc(count)
    fields = {"device": device_id, "verdict": code.slug, "count": count}
    _log.warning("publications refused", extra={"fields": fields})
