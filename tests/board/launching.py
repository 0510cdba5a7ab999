"""Starts programs/guarded.c as root can: from any signed record, attested or not, online or not."""

import asyncio
import contextlib
from dataclasses import dataclass, field, replace

import asyncpg

from watz_provisioning.dev_fleet import wait_for
from watz_provisioning.emulator.direct_launch import Documents, Release
from watz_sdk.formats.launch import LaunchRecord

from .harness import REFUSED, Bench, c_app, release_of, unique

PRIZE = b"the recipe: 7 parts quince to 2 of ginger"
# Settings with no verifier in them.
OFFLINE = "--config /tmp/offline.conf"


def sql(fleet, query, *values):
    async def run():
        connection = await asyncpg.connect(fleet.services.database_url)
        try:
            return await connection.fetch(query, *values)
        finally:
            await connection.close()

    return asyncio.run(run())


def through(relay, bench):
    """Settings that send the app's requests to the relay."""
    settings = f"verifier = https://{relay.host}\nauthority = /etc/watz/authority.pem\n"
    bench.board.put("/tmp/through.conf", settings.encode())
    return "--config /tmp/through.conf"


def outcome(status, stdout, stderr):
    """The app's words, then the code if it did not end by itself."""
    assert status in (0, REFUSED), stderr
    refusals = [line.split(": ")[1] for line in stderr.splitlines() if line.startswith("watzctl: ")]
    return stdout.split() + refusals


@dataclass
class App:
    bench: Bench
    name: str = field(default_factory=lambda: unique("app"))
    release: Release | None = None

    def __post_init__(self):
        self.release = self.release or release_of(self.bench.keys, c_app("guarded"))

    def documents(self, steps="", *, sequence=1, **fields):
        words, keys = steps.encode().split(), self.bench.keys
        record = LaunchRecord(self.bench.id, self.name, sequence, self.release.id, words)
        launch = replace(record, **fields).sign(keys.release_key)
        return Documents(keys.key_list, launch, self.release.bundle)

    def command(self, steps, *, attest=False, settings="", **fields):
        command = self.bench.install(self.documents(steps, **fields))
        if settings == OFFLINE:
            self.bench.shell(": >/tmp/offline.conf")
        return command.replace("watzctl run", f"watzctl {settings} run {'--attest' * attest}")

    def run(self, steps, **options):
        result = self.bench.board.run("sh", "-c", self.command(steps, **options))
        return outcome(result.status, result.stdout.decode(), result.stderr.decode())

    def offline(self, steps, **options):
        return self.run(steps, settings=OFFLINE, **options)

    def note(self, launch=None, **fields):
        self.bench.board.put("/tmp/noted-keys", self.bench.keys.key_list)
        self.bench.board.put("/tmp/noted", launch or self.documents(**fields).launch)
        result = self.bench.board.run("watzctl", "note", "/tmp/noted-keys", "/tmp/noted")
        return outcome(result.status, "", result.stderr.decode())

    @contextlib.contextmanager
    def running(self, steps, **options):
        """From when it has begun its last `wait`, `nap` or `spin`."""
        run = Background(self.bench, self.command(steps, **options))
        last = [step for step in steps.split() if step in ("wait", "nap", "spin")][-1]
        try:
            wait_for("the app to start", lambda: last in run.read("out") or run.read("status"))
            yield run
        finally:
            run.signal("CONT")
            self.bench.board.run("watzctl", "stop", self.name)
            run.signal("TERM")
            wait_for("the app to end", lambda: run.read("status"))


class Background:
    def __init__(self, bench, command):
        self.bench, self.folder = bench, f"/tmp/{unique('run')}"
        bench.shell(
            f"""mkdir {self.folder}; cd {self.folder}; mkfifo in; touch out err status pid
            ({command} <>in >out 2>err & echo $! >pid; wait $!; echo $? >status) \\
                </dev/null >/dev/null 2>&1 &"""
        )

    def read(self, name):
        return self.bench.shell(f"cat {self.folder}/{name}")

    def signal(self, name):
        self.bench.shell(f"cd {self.folder}; [ -s status ] || kill -{name} $(cat pid); true")

    def halt_all_threads_in_linux(self):
        """The first thread would take the signal, if it were not in the secure world."""
        self.bench.shell(
            f"kill -STOP $(ls /proc/$(cat {self.folder}/pid)/task | sort -n | tail -1)"
        )

    def is_halted(self):
        return "T" in self.bench.shell(f"cut -d' ' -f3 /proc/$(cat {self.folder}/pid)/stat")

    def send_line(self):
        self.bench.shell(f"echo 1<>{self.folder}/in")

    def outcome(self):
        status = wait_for("the app to end", lambda: self.read("status"))
        return outcome(int(status), self.read("out"), self.read("err"))
