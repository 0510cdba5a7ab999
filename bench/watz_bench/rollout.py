"""How long a push takes to reach a whole fleet, against the top rate of AWS IoT Jobs.

The clock runs from the call that starts the rollout until the verifier calls it finished. Each
board has its own TLS connection to Mosquitto, fetches and verifies the bundle, and attests over a
new TLS connection. The simulator shares the machine with the servers.
"""

import asyncio
import gc
import random
import resource
import time
from pathlib import Path

import uvloop

from watz_bench.row import Row
from watz_bench.simulator.agent import AT_WORK, Agent
from watz_bench.simulator.board import Board
from watz_bench.simulator.fleet import APP, cpu_seconds, endorse, servers
from watz_bench.simulator.https import Server
from watz_provisioning.services import Services
from watz_sdk.build import build_project
from watz_sdk.client import Client
from watz_sdk.errors import WatzError

BOARDS, RELEASE_SIZE = 10_000, 100 * 1024
_JOBS_A_MINUTE = 1000
_PATIENCE_SECONDS = 1800


def measure(boards: int = BOARDS) -> list[Row]:
    _allow_files(boards + 1000)  # before the broker starts, as it inherits the limit
    with servers() as services, services.client() as client:
        fleet = [Board() for _ in range(boards)]
        endorse(client, fleet)
        release = client.upload(_module(services.home))["id"]
        seconds, cpu = uvloop.run(_time_rollout(services, client, fleet, release))
    baseline, name = 60 * boards / _JOBS_A_MINUTE, "AWS IoT Jobs at 1,000 a minute"
    each = 1000 * baseline / boards
    return [
        Row("rollout", "s", seconds, baseline, name),
        *(
            Row(f"rollout/{part}", "ms of CPU a board", 1000 * used / boards, each, name)
            for part, used in cpu.items()
        ),
    ]


async def _time_rollout(
    services: Services, client: Client, boards: list[Board], release: str
) -> tuple[float, dict[str, float]]:
    verifier, turns = Server.at(services.url, services.authority_file), asyncio.Semaphore(AT_WORK)
    agents = [Agent(board, verifier, services.keys.fleet_root_point, turns) for board in boards]
    runs = [asyncio.create_task(agent.run()) for agent in agents]
    try:
        await asyncio.to_thread(_wait_until_online, client, len(boards))
        gc.freeze()  # or each collection would walk all the boards
        before, started = _cpu(services), time.monotonic()
        await asyncio.to_thread(_roll_out, client, release, len(boards))
        seconds = time.monotonic() - started
        return seconds, {part: used - before[part] for part, used in _cpu(services).items()}
    finally:
        gc.unfreeze()
        while running := [run for run in runs if run.cancel()]:  # a library may lose one
            await asyncio.wait(running, timeout=5)


def _wait_until_online(client: Client, boards: int) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (online := client.call("GET", "/v1/device-count")["statuses"]["online"]) < boards:
        if time.monotonic() > deadline:
            raise WatzError(f"Only {online} of {boards} simulated boards came online.")
        time.sleep(0.5)


def _roll_out(client: Client, release: str, boards: int) -> None:
    deadline, plan = time.monotonic() + _PATIENCE_SECONDS, {"max_unreachable": "0"}
    rollout = client.start_rollout({"app": APP, "to": "all", "release": release, "plan": plan})
    while rollout["state"] == "running" and time.monotonic() < deadline:
        time.sleep(0.25)
        (rollout,) = client.call("GET", "/v1/rollouts")
    if (rollout["state"], rollout["counts"]["updated"]) != ("finished", boards):
        raise WatzError(f"The rollout is {rollout['state']}, with {rollout['counts']}.")


def _cpu(services: Services) -> dict[str, float]:
    return {
        "verifier": cpu_seconds(services.verifier),
        "postgresql": cpu_seconds(services.database.daemon),
        "mosquitto": cpu_seconds(services.broker.daemon),
        "simulator": time.process_time(),
    }


def _module(folder: Path) -> bytes:
    """Its data is random, so that compression takes nothing off what travels."""
    data = ",".join(map(str, random.Random(0).randbytes(RELEASE_SIZE)))
    (project := folder / "app").mkdir()
    (project / "watz.toml").write_text('name = "app"\nsources = ["main.c"]\nsecrets = []\n')
    (project / "main.c").write_text(
        f"static const unsigned char data[] = {{{data}}};\n"
        "int main(void) { volatile int at = 0; return data[at]; }\n"
    )
    return build_project(project).read_bytes()


def _allow_files(needed: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY and hard < needed:
        raise WatzError(f"It needs {needed} open files, and may have {hard}. Raise `ulimit -Hn`.")
    if soft != resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, needed), hard))
