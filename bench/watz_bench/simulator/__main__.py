"""`python -m watz_bench.simulator N` adds N simulated boards to the fleet of `watz dev up`."""

import argparse
import asyncio
import contextlib
import sys

from watz_bench.simulator.agent import AT_WORK, Agent
from watz_bench.simulator.board import Board
from watz_bench.simulator.fleet import endorse
from watz_bench.simulator.https import Server
from watz_provisioning.dev_fleet import default_home
from watz_provisioning.services import Services
from watz_sdk.cli.actions import positive
from watz_sdk.errors import WatzError


async def _run(services: Services, boards: list[Board]) -> None:
    verifier = Server.at(services.url, services.authority_file)
    root, turns = services.keys.fleet_root_point, asyncio.Semaphore(AT_WORK)
    await asyncio.gather(*(Agent(b, verifier, root, turns).run() for b in boards))


def _main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", metavar="N", type=positive)
    boards = [Board() for _ in range(parser.parse_args().boards)]
    services = Services(default_home())
    try:
        with services.client() as client:
            endorse(client, boards)
    except WatzError as error:
        sys.exit(str(error))
    print("They are in the group `simulated`, and stay online until you interrupt this.")
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_run(services, boards))


if __name__ == "__main__":
    _main()
