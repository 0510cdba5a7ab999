"""Starts programs/guarded.c as root can: from any signed record, attested or not, online or not."""

import asyncio
import contextlib
from dataclasses import astuple, dataclass, field, replace

import asyncpg

from watz_provisioning.dev_fleet import wait_for
from watz_provisioning.emulator.direct_launch import Documents, Release
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.launch import LaunchRecord

from .harness import REFUSED, Bench, c_app, release_of, unique

PRIZE = b"the recipe: 7 parts quince to 2 of ginger"
OFFLINE = "settings with no verifier in them"

_given = set()


def sql(fleet, query, *values):
    async def run():
        connection = await asyncpg.connect(fleet.services.database_url)
        try:
            return await connection.fetch(query, *values)
        finally:
            await connection.close()

    return asyncio.run(run())


def stored_bundle(fleet, release):
    query = """SELECT data FROM bundle_chunks JOIN bundles USING (bundle_hash)
               WHERE release = $1 ORDER BY start"""
    return b"".join(data for (data,) in sql(fleet, query, release))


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
        documents = self.documents(steps, **fields)
        files = " ".join(self.file_with(content) for content in astuple(documents))
        if settings == OFFLINE:
            settings = f"--config {self.file_with(b'')}"
        return f"watzctl {settings} run {'--attest' * attest} {files}"

    def file_with(self, content):
        """Sent once to each board, on a disk that outlasts `power_off`."""
        path = f"/data/given/{sha256(content).hex()}"
        if (self.bench.id, path) not in _given:
            self.bench.board.put(path, content)
            _given.add((self.bench.id, path))
        return path

    def run(self, steps, **options):
        result = self.bench.board.run("sh", "-c", self.command(steps, **options))
        return outcome(result.status, result.stdout.decode(), result.stderr.decode())

    def offline(self, steps, **options):
        return self.run(steps, settings=OFFLINE, **options)

    def note(self, launch=None, **fields):
        documents = self.bench.keys.key_list, launch or self.documents(**fields).launch
        result = self.bench.board.run("watzctl", "note", *map(self.file_with, documents))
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
