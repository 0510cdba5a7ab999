"""A staged rollout reaches every simulated board, whatever befalls the servers and the messages."""

import asyncio
import os
import random
import signal
from collections import Counter

import pytest

from watz_bench import rollout as benchmark
from watz_bench.simulator.agent import AT_WORK, Agent
from watz_bench.simulator.fleet import APP, simulated_fleet
from watz_sdk.client import Unreachable

BOARDS = 8


class Hasty(Agent):
    retry_seconds = 0.2
    is_held = False  # so that a wave stays under way

    async def send(self, subject, payload):
        if not (self.is_held and subject == "fetch"):
            await super().send(subject, payload)


class Lossy(Hasty):
    """Drops, doubles and holds back messages, both ways."""

    report_seconds = 1  # or each lost desired state would wait for the verifier's slow nudge

    def __init__(self, seed, *arguments):
        super().__init__(*arguments)
        self._random, self._late, self.fates = random.Random(seed), {}, Counter()

    async def send(self, subject, payload):
        for message in self._mangle("up", (subject, payload)):
            await super().send(*message)

    async def receive(self, subject, payload):
        for message in self._mangle("down", (subject, payload)):
            await super().receive(*message)

    def _mangle(self, way, message):
        fate = self._random.choice(["dropped", "doubled", "late", "kept"])
        self.fates[way, fate] += 1
        if fate == "late":
            self._late.setdefault(way, []).append(message)
        if fate in ("late", "dropped"):
            return []
        return [message] * (1 + (fate == "doubled")) + self._late.pop(way, [])[::-1]


@pytest.fixture(scope="module")
def servers():
    with simulated_fleet(BOARDS) as fleet, fleet.services.client() as client:
        yield fleet, client


async def until(check):
    def tried():
        try:
            return check()
        except Unreachable:
            return False

    while not await asyncio.to_thread(tried):  # noqa: ASYNC110
        await asyncio.sleep(0.1)


def roll_out(servers, make_agent, upset=lambda: None):
    """Upset things while the second of three waves is under way. Return the agents."""
    fleet, client = servers
    boards = sorted(fleet.boards, key=lambda board: board.id)
    plan = {"waves": ["1", "50%"], "max_unreachable": "0"}

    def second_wave_fetches(number, agents):
        """Only the first wave's boards are let go on."""
        listed = client.call("GET", f"/v1/rollouts/{number}/boards")
        for agent, board in zip(agents, listed, strict=True):
            agent.is_held &= board["wave"] != 1
        return (2, "fetching") in [(board["wave"], board["standing"]) for board in listed]

    async def run():
        common = fleet.server(), fleet.services.keys.fleet_root_point, asyncio.Semaphore(AT_WORK)
        agents = [make_agent(number, board, *common) for number, board in enumerate(boards)]
        runs = [asyncio.create_task(agent.run()) for agent in agents]
        try:
            async with asyncio.timeout(300):
                await until(lambda: all(APP in agent.apps for agent in agents))
                await until(lambda: len(client.devices(status="online")) == BOARDS)
                for agent in agents:
                    agent.is_held = True
                request = {"app": APP, "to": "all", "action": "restart", "plan": plan}
                number = (await asyncio.to_thread(client.start_rollout, request))["id"]
                await until(lambda: second_wave_fetches(number, agents))
                await asyncio.to_thread(upset)
                for agent in agents:
                    agent.is_held = False
                await until(lambda: client.rollout(number)["state"] != "running")
        finally:
            while running := [task for task in runs if task.cancel()]:
                await asyncio.wait(running, timeout=1)
        return agents, client.rollout(number)

    agents, shown = asyncio.run(run())
    assert (shown["state"], shown["counts"]["updated"]) == ("finished", BOARDS)
    for agent in agents:
        (wanted,) = client.call("GET", f"/v1/devices/{agent.board.id}/apps")
        state = agent.apps[APP]
        assert (state.phase, state.launch_sequence) == ("running", wanted["launch_sequence"])
    return agents


def hasty(_, *arguments):
    return Hasty(*arguments)


def test_rollout_converges_after_the_broker_restarts_empty(servers):
    services = servers[0].services

    def restart_broker():
        services.broker.stop()
        services.broker.start(services.broker_port, services.keys)

    roll_out(servers, hasty, restart_broker)


def test_rollout_converges_after_the_verifier_is_killed_mid_wave(servers):
    services = servers[0].services

    def replace_verifier():
        os.kill(services.verifier.pid, signal.SIGKILL)
        services.verifier.stop()
        services.start_replica(services.verifier, services.port)

    roll_out(servers, hasty, replace_verifier)


def test_rollout_converges_though_messages_are_dropped_doubled_and_reordered(servers):
    fates = sum((agent.fates for agent in roll_out(servers, Lossy)), Counter())
    assert len(fates) == 8


def test_rollout_benchmark_runs_and_counts_each_parts_time():
    rows = benchmark.measure(boards=10)
    assert rows[0].name == "rollout" and rows[0].ratio > 0 and len(rows) == 5
