"""Keeps a simulated board online, and does what its desired state says, short of running code."""

import asyncio
import contextlib
import random
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

import aiomqtt

from watz_bench.simulator.board import Board
from watz_bench.simulator.https import Connection, Server
from watz_sdk.errors import WatzError
from watz_sdk.formats import mqtt
from watz_sdk.formats.bundle import TARGET, verify_bundle
from watz_sdk.formats.channel import LAUNCH
from watz_sdk.formats.desired_state import DesiredApp, DesiredState
from watz_sdk.formats.evidence import SealedIdentity
from watz_sdk.formats.fields import MIB, sha256
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.packing import unpack
from watz_sdk.formats.refusal import Refusal

T = TypeVar("T")

# One process plays them all. Were more at work at once, they would time out waiting for it.
AT_WORK = 100
_SECURE_MEMORY, _FREE_DISK = 256 * MIB, 1024 * MIB


class Agent:
    retry_seconds, report_seconds = 3.0, mqtt.REPORT_SECONDS

    def __init__(
        self, board: Board, verifier: Server, fleet_root: bytes, turns: asyncio.Semaphore
    ) -> None:
        """It seeks the broker on the verifier's host, which a dev fleet names as QEMU sees it."""
        self.board = board
        self.apps: dict[str, mqtt.AppState] = {}
        self.secrets: dict[tuple[str, str], bytes] = {}
        self._is_heard = False
        self._verifier, self._root, self._turns = verifier, fleet_root, turns
        self._desired = DesiredState(board.id, 0, ())
        self._launches: dict[str, LaunchRecord] = {}
        self._confirmed: dict[str, mqtt.AppState] = {}
        self._chunks: asyncio.Queue[mqtt.Chunk] = asyncio.Queue()
        self._has_news, self._has_work = asyncio.Event(), asyncio.Event()
        self._report = b""

    async def run(self) -> None:
        """Until it is cancelled. After any trouble it enrols and connects anew."""
        while True:
            try:
                await self._serve()
            except* (aiomqtt.MqttError, OSError, EOFError, WatzError):
                await asyncio.sleep(random.uniform(0, self.retry_seconds))

    async def send(self, subject: str, payload: bytes) -> None:
        await self._client.publish(f"watz/{self.board.id}/up/{subject}", payload)

    async def receive(self, subject: str, payload: bytes) -> None:
        match subject:
            case "desired":
                self._adopt(mqtt.Desired.decode(payload))
            case "heard" if not payload:  # the verifier asks for a report
                self._has_news.set()
            case "heard":
                self._is_heard |= payload == sha256(self._report)
            case "chunk":
                self._chunks.put_nowait(mqtt.Chunk.decode(payload))
            case "attest":
                await self._over_https(self.board.enrol)

    async def _serve(self) -> None:
        async with contextlib.AsyncExitStack() as stack:
            async with self._turns:
                enrolment, tls = await self._over_https(self.board.enrol)
                self._client = aiomqtt.Client(
                    self._verifier.host,
                    enrolment.broker_port,
                    tls_context=tls,
                    protocol=aiomqtt.ProtocolVersion.V5,
                    will=aiomqtt.Will(f"watz/{self.board.id}/up/offline"),
                    keepalive=240,
                    timeout=120,
                )
                await stack.enter_async_context(self._client)
                await self._client.subscribe(f"watz/{self.board.id}/down/#", 1)
            tasks = await stack.enter_async_context(asyncio.TaskGroup())
            tasks.create_task(self._keep_reporting())
            tasks.create_task(self._keep_installing())
            async for message in self._client.messages:
                await self.receive(message.topic.value.rpartition("/")[2], message.payload)

    def _adopt(self, message: mqtt.Desired) -> None:
        trusted = KeyList.verify(message.key_list, self._root)
        desired = DesiredState.verify(message.desired_state, trusted.release_keys)
        self._has_news.set()
        if desired.sequence <= self._desired.sequence:
            return
        self._desired, self._trusted, before = desired, trusted, self.apps
        self.apps, self._launches = {}, {}
        for app in desired.apps:
            launch = self._launches[app.name] = LaunchRecord.verify(
                app.launch, trusted.release_keys
            )
            known = (s.get(app.name) for s in (before, self._confirmed))
            phase = "fetching" if app.run else "stopped"
            self.apps[app.name] = next(
                (s for s in known if s and s.launch_sequence == launch.sequence),
                mqtt.AppState(app.name, app.release, launch.sequence, phase),
            )
        self._confirmed = {name: s for name, s in self._confirmed.items() if name in self.apps}
        self._has_work.set()

    async def _keep_reporting(self) -> None:
        """It repeats a report, ever more slowly, until the verifier says that it has it."""
        pause = 0.0
        while True:
            if self._has_news.is_set() or not pause:
                pause = self.retry_seconds
            self._has_news.clear()
            apps, self._is_heard = tuple(self.apps.values()), False
            state = mqtt.State(self._desired.sequence, apps, TARGET, _SECURE_MEMORY, _FREE_DISK)
            self._report = state.encode()
            await self.send("state", self._report)
            if not await _comes(self._has_news, pause) and self._is_heard:
                await _comes(self._has_news, self.report_seconds)
            pause = min(2 * pause, 20 * self.retry_seconds)

    async def _keep_installing(self) -> None:
        while True:
            self._has_work.clear()
            for app in self._desired.apps:
                if self.apps.get(app.name) and self.apps[app.name].phase in ("fetching", "trial"):
                    async with self._turns:
                        await self._install(app)
            await self._has_work.wait()

    async def _install(self, app: DesiredApp) -> None:
        """It gives up as soon as there is a newer desired state."""
        if (data := await self._download(app)) is None:
            return
        launch, trusted = self._launches[app.name], self._trusted
        state = mqtt.AppState(app.name, app.release, launch.sequence, "trial")
        self._note(state)
        try:
            bundle = verify_bundle(data, trusted.release_keys)
            hashes = bundle.release, bundle.wasm_hash, bundle.aot_hash, launch.hash
            sealed = SealedIdentity(app.name, *hashes, launch.sequence, 0)
            with contextlib.closing(Connection(self._verifier)) as https:
                await self.board.fetch_secret(https, trusted, sealed, LAUNCH)
                for name in bundle.manifest.secrets:
                    secret = await self.board.fetch_secret(https, trusted, sealed, name)
                    self.secrets[app.name, name] = secret
        except Refusal as refusal:
            phase = "rolled_back" if app.name in self._confirmed else "failed"
            self._note(replace(state, phase=phase, code=int(refusal.code)))
        else:
            self._confirmed[app.name] = replace(state, phase="running")
            self._note(self._confirmed[app.name])

    def _note(self, state: mqtt.AppState) -> None:
        if (now := self.apps.get(state.name)) and now.launch_sequence == state.launch_sequence:
            self.apps[state.name] = state
            self._has_news.set()

    async def _download(self, app: DesiredApp) -> bytes | None:
        data = bytearray()
        while len(data) < app.bundle_size and not self._has_work.is_set():
            await self.send("fetch", mqtt.Fetch(app.bundle_hash, len(data)).encode())
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(3 * self.retry_seconds):
                    chunk = await self._chunks.get()
                    while (chunk.bundle_hash, chunk.offset) != (app.bundle_hash, len(data)):
                        chunk = await self._chunks.get()
                data += unpack(chunk)
        return None if self._has_work.is_set() else bytes(data)

    async def _over_https(self, call: Callable[[Connection], Awaitable[T]]) -> T:
        with contextlib.closing(Connection(self._verifier)) as https:
            return await call(https)


async def _comes(event: asyncio.Event, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
