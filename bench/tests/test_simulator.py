"""The simulator's boards against the real servers."""

import asyncio

from watz_bench import attest_server
from watz_bench.simulator.agent import AT_WORK, Agent
from watz_bench.simulator.fleet import APP, SECRET, simulated_fleet


def test_simulated_boards_come_online_and_fetch_their_app_and_its_secret():
    with simulated_fleet(8) as fleet, fleet.services.client() as client:
        root, turns = fleet.services.keys.fleet_root_point, asyncio.Semaphore(AT_WORK)
        agents = [Agent(board, fleet.server(), root, turns) for board in fleet.boards]

        def phases():
            return [d["apps"].get(APP, {}).get("phase") for d in client.devices(status="online")]

        async def run():
            async with asyncio.timeout(180), asyncio.TaskGroup() as tasks:
                runs = [tasks.create_task(agent.run()) for agent in agents]
                while await asyncio.to_thread(phases) != ["running"] * len(agents):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
                for task in runs:
                    task.cancel()

        asyncio.run(run())
    assert [agent.secrets for agent in agents] == [{(APP, "default"): SECRET}] * len(agents)


def test_attest_server_benchmark_runs_and_counts_the_servers_time():
    rows = attest_server.measure(boards=10, each=200)
    assert rows[0].name == "attest-server" and all(row.ratio > 0 for row in rows)
