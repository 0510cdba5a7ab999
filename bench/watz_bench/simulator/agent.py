"""Keeps a simulated board online, and does what its desired state says, short of running code."""

import asyncio
import contextlib
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

import aiomqtt

from watz_bench.simulator.board import Board
from watz_bench.simulator.https import Connection, Server
from watz_sdk.errors import WatzError
from watz_sdk.formats import mqtt
from watz_sdk.formats.bundle import verify_bundle
from watz_sdk.formats.desired_state import DesiredApp, DesiredState
from watz_sdk.formats.evidence import SealedIdentity
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.packing import unpack
from watz_sdk.formats.refusal import Refusal

T = TypeVar("T")

_REPORT_SECONDS, _RETRY_SECONDS = 60, 3


class Agent:
    def __init__(self, board: Board, verifier: Server, fleet_root: bytes) -> None:
        """It seeks the broker on the verifier's host, which a dev fleet names as QEMU sees it."""
        self.state = mqtt.State(0)
        self.secrets: dict[tuple[str, str], bytes] = {}
        self._board, self._verifier, self._root = board, verifier, fleet_root
        self._desired: asyncio.Queue[mqtt.Desired] = asyncio.Queue()
        self._chunks: asyncio.Queue[mqtt.Chunk] = asyncio.Queue()

    async def run(self) -> None:
        """Until it is cancelled. After any trouble it enrols and connects anew."""
        while True:
            try:
                await self._serve()
            except* (aiomqtt.MqttError, OSError, EOFError, WatzError):
                await asyncio.sleep(random.uniform(0, _RETRY_SECONDS))

    async def _serve(self) -> None:
        enrolment, tls = await self._over_https(self._board.enrol)
        self._client = aiomqtt.Client(
            self._verifier.host,
            enrolment.broker_port,
            tls_context=tls,
            protocol=aiomqtt.ProtocolVersion.V5,
            will=aiomqtt.Will(f"watz/{self._board.id}/up/offline"),
        )
        async with self._client, asyncio.TaskGroup() as tasks:
            await self._client.subscribe(f"watz/{self._board.id}/down/#", 1)
            tasks.create_task(self._follow())
            async for message in self._client.messages:
                match message.topic.value.rpartition("/")[2]:
                    case "desired":
                        self._desired.put_nowait(mqtt.Desired.decode(message.payload))
                    case "chunk":
                        self._chunks.put_nowait(mqtt.Chunk.decode(message.payload))
                    case "attest":
                        await self._over_https(self._board.enrol)

    async def _follow(self) -> None:
        pause = _RETRY_SECONDS
        while True:
            await self._send("state", self.state.encode())
            try:
                message = await asyncio.wait_for(self._desired.get(), pause)
            except TimeoutError:
                pause = _REPORT_SECONDS
                continue
            trusted = KeyList.verify(message.key_list, self._root)
            desired = DesiredState.verify(message.desired_state, trusted.release_keys)
            if desired.sequence > self.state.desired_sequence:
                apps = [await self._start(app, trusted) for app in desired.apps]
                self.state = mqtt.State(desired.sequence, tuple(apps))

    async def _start(self, app: DesiredApp, trusted: KeyList) -> mqtt.AppState:
        launch = LaunchRecord.verify(app.launch, trusted.release_keys)
        running = mqtt.AppState(app.name, app.release, launch.sequence, "running")
        if running in self.state.apps:
            return running
        try:
            bundle = verify_bundle(await self._download(app), trusted.release_keys)
            hashes = bundle.release, bundle.wasm_hash, bundle.aot_hash, launch.hash
            sealed = SealedIdentity(app.name, *hashes, launch.sequence, 0)
            with contextlib.closing(Connection(self._verifier)) as https:
                for name in bundle.manifest.secrets:
                    secret = await self._board.fetch_secret(https, trusted, sealed, name)
                    self.secrets[app.name, name] = secret
        except Refusal as refusal:
            return mqtt.AppState(
                app.name, app.release, launch.sequence, "failed", int(refusal.code)
            )
        return running

    async def _download(self, app: DesiredApp) -> bytes:
        data = bytearray()
        while len(data) < app.bundle_size:
            await self._send("fetch", mqtt.Fetch(app.bundle_hash, len(data)).encode())
            with contextlib.suppress(TimeoutError):
                chunk = await asyncio.wait_for(self._chunks.get(), _RETRY_SECONDS)
                if (chunk.bundle_hash, chunk.offset) == (app.bundle_hash, len(data)):
                    data += unpack(chunk)
        return bytes(data)

    async def _over_https(self, call: Callable[[Connection], Awaitable[T]]) -> T:
        with contextlib.closing(Connection(self._verifier)) as https:
            return await call(https)

    async def _send(self, subject: str, payload: bytes) -> None:
        await self._client.publish(f"watz/{self._board.id}/up/{subject}", payload)
