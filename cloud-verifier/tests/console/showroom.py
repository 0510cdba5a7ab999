"""A fleet with something to show on every page. Its boards speak the real protocol."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from watz_sdk.codes import Code
from watz_sdk.formats import mqtt
from watz_sdk.formats.channel import LAUNCH
from watz_sdk.formats.evidence import Firmware, SealedIdentity
from watz_sdk.formats.fields import MIB, sha256
from watz_sdk.formats.manifest import Manifest

from ..fleet import eventually, module, refusal_of

PASSWORD = "correct horse battery"
SITES = ("Bern", "Lyon", "Oslo", "Porto")
OLD, NEW, UNKNOWN = (
    Firmware("imx8mq-evk", version, sha256(b"o%d" % version), sha256(b"t%d" % version))
    for version in (3, 4, 5)
)
TRAP = b"reading sensor 2\nwatzctl: trapped: out of bounds memory access\n    in fft\n    in main\n"


class Showroom:
    def __init__(self, fleet, size):
        self.fleet, self.client, self._hashes = fleet, fleet.client, {}
        self._firmware, self._running = {}, {}
        self._add_people()
        self._add_boards(size)
        self._add_apps()
        self._add_history(size)

    def _add_people(self):
        for role in ("admin", "operator", "developer", "viewer"):
            apps = ["door-counter"] * (role == "developer")
            rights = {"role": role, "apps": apps, "password": PASSWORD}
            self.client.call("PUT", f"/v1/accounts/{role}", rights)
        # A loopback address is refused before any call, as no private network is allowed.
        hook = {"url": f"{self.fleet.services.url}/hooks/watz", "events": ["device.revoked"]}
        self.client.call("POST", "/v1/webhooks", hook)

    def _add_boards(self, size):
        for firmware in (OLD, NEW):
            self.fleet.accept(firmware)
        boards = [self.fleet.stranger() for _ in range(size)]
        for number, board in enumerate(boards):
            site = SITES[number % len(SITES)]
            self.client.endorse(board.point, f"{site.lower()}-gate-{number:03}", site)
            labels = {"line": str(number % 3 + 1), "rev": "bc"[number % 2]}
            self.client.call("PATCH", f"/v1/devices/{board.id}", {"labels": labels})
            self._firmware[board] = NEW if number % 5 else OLD
        *self.online, self.offline, self.refused, self.revoked = boards
        self._each([*self.online, self.offline], self._connect)
        refusal_of(self.refused.enrol, firmware=UNKNOWN)
        self.client.revoke(self.revoked.id)
        refusal_of(self.revoked.enrol, firmware=NEW)
        for claims in ({}, {}, {"emulated": True}, {"secure_boot": False}):
            refusal_of(self.fleet.stranger().enrol, firmware=NEW, **claims)

    def _connect(self, board):
        board.connect(enrolment=board.enrol(firmware=self._firmware[board]))
        board.ask_desired(at_least=1)

    def _add_apps(self):
        self.client.set_secret("defect-detector", "default", io.BytesIO(bytes(48_000)))
        self._finish(self._push("defect-detector", "all", Manifest()))
        self._finish(self._push("vibration", "Bern", Manifest(secrets=())))
        self.offline.disconnect()
        eventually(lambda: self.fleet.status(self.offline) == "offline")

        self.client.set_secret("defect-detector", "default", io.BytesIO(bytes(52_000)))
        wider = Manifest(memory=32 * MIB, connect=("tcp://plc.example:502",))
        plan = {"waves": ["25%", "50%"], "approval": True}
        self.waiting = self._push("defect-detector", "all", wider, **plan)
        self._play(self.waiting, lambda shown: shown["waiting_for"] == "approval")
        slower = Manifest(secrets=(), cpu=50)
        self.halted = self._push("vibration", "Bern", slower, on_failure="halt", waves=["2"])
        self._play(self.halted, lambda shown: shown["state"] == "halted", traps=True)

        developer = self.fleet.acting_as("developer", "door-counter")
        developer.push(module(b"door"), "door-counter", self.offline.id)
        lines = (
            f"frame {n}: {n * 7 % 3} defects, {11 + n % 5} ms\n".encode() for n in range(4100, 4112)
        )
        self.online[0].write("defect-detector", b"model loaded\n", *lines)

    def _push(self, app, to, manifest, **plan):
        rollout = self.client.push(module(app.encode(), manifest=manifest), app, to, **plan)
        self._hashes[bytes.fromhex(rollout["release"])] = bytes.fromhex(rollout["wasm_hash"])
        return rollout["id"]

    def _finish(self, rollout):
        self._play(rollout, lambda shown: shown["state"] == "finished")

    def _play(self, rollout, is_done, traps=False):
        """Have each board that is offered the rollout run it, until it is done."""

        def step():
            path, query = f"/v1/rollouts/{rollout}/boards", {"standing": "waiting"}
            offered = {board["id"] for board in self.client.pages(path, "after", query)}
            boards = [board for board in self._firmware if board.id in offered and board.mqtt]
            self._each(boards, lambda board: self._follow(board, traps))
            return is_done(self.client.rollout(rollout))

        eventually(step)

    def _follow(self, board, traps):
        desired, states = self.fleet.desired(board), []
        for app in desired.apps:
            launch, before = board.launch_of(app), self._running.get((board, app.name))
            state = mqtt.AppState(app.name, app.release, launch.sequence, "running")
            if traps and state != before:
                back = {"actual_sequence": before.launch_sequence, "actual_release": before.release}
                trap = {"code": Code.TRAPPED.value, "detail": "out of bounds memory access"}
                state = replace(state, phase="rolled_back", output=TRAP, **trap, **back)
            elif state != before:
                hashes = app.release, self._hashes[app.release], bytes(32), launch.hash
                board.identity = SealedIdentity(app.name, *hashes, launch.sequence, 0)
                for secret in [LAUNCH, *["default"] * (app.name == "defect-detector")]:
                    board.attest(secret, firmware=self._firmware[board])
                self._running[board, app.name] = state
            states.append(state)
        board.send("state", mqtt.State(desired.sequence, tuple(states)))

    def _add_history(self, size):
        """The hours before this one are made up, as no test can wait for them."""
        chance = random.Random(1)
        rows = [
            (back, code, attempts)
            for back in range(1, 30 * 24)
            for code, attempts in (
                (Code.OK, round(size * chance.uniform(2, 3) * (1 + (back % 24 in range(3, 14))))),
                (Code.FIRMWARE_NOT_ACCEPTED, chance.choice([0, 0, 0, 1, 2, 5])),
            )
        ]
        self.fleet.sql(
            """INSERT INTO attestation_counts
               SELECT date_bin('1 hour', now(), 'epoch') - back * interval '1 hour', 'earlier', c, n
               FROM unnest($1::integer[], $2::integer[], $3::bigint[]) AS made (back, c, n)""",
            *zip(*rows, strict=True),
        )

    def _each(self, boards, action):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(action, boards))

    def pages(self):
        return {
            "overview": "",
            "devices": "devices",
            "device": f"devices/{self.online[0].id}",
            "refused-device": f"devices/{self.refused.id}",
            "endorsement": "endorsement",
            "attestations": "attestations",
            "apps": "apps",
            "releases": "apps/defect-detector",
            "secrets": "apps/defect-detector?tab=secrets",
            "logs": "apps/defect-detector?tab=logs",
            "rollouts": "rollouts",
            "new-rollout": "rollouts/new?app=defect-detector&to=Lyon",
            "waiting-rollout": f"rollouts/{self.waiting}",
            "halted-rollout": f"rollouts/{self.halted}",
            "firmware": "firmware",
            "audit": "audit",
            "users": "users",
            "tokens": "tokens",
            "webhooks": "webhooks",
            "not-found": "nowhere",
        }
