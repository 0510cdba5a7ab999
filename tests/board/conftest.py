import pytest

from watz_provisioning.dev_fleet import DevFleet

from .harness import Bench, unique
from .reader import Reader
from .relay import Relay


@pytest.fixture(scope="session")
def fleet(tmp_path_factory):
    """Tests share the servers, so each uses its own apps."""
    fleet = DevFleet(tmp_path_factory.mktemp("fleet"))
    fleet.services.start()
    yield fleet
    fleet.down()


@pytest.fixture(scope="session")
def client(fleet):
    with fleet.services.client() as client:
        yield client


@pytest.fixture(scope="session")
def small_firmware(fleet):
    return fleet.accepted_firmware("small")


@pytest.fixture(scope="session")
def large_firmware(fleet):
    return fleet.accepted_firmware("large")


def _shared_bench(fleet, client, name, firmware):
    board = fleet.board(name)
    board.power_on(firmware.chain, fleet.site(runs_agent=False))
    bench = Bench(board, fleet.keys)
    client.endorse(bench.public_key)
    return bench


@pytest.fixture(scope="session")
def small(fleet, client, small_firmware):
    """An endorsed board with no agent, on which root starts apps by hand."""
    return _shared_bench(fleet, client, "small", small_firmware)


@pytest.fixture(scope="session")
def large(fleet, client, large_firmware):
    return _shared_bench(fleet, client, "large", large_firmware)


@pytest.fixture
def new_board(fleet):
    """Makes boards that have never been on, and powers them off after the test."""
    boards = []

    def make():
        boards.append(fleet.board(unique("board")))
        return boards[-1]

    yield make
    for board in boards:
        board.power_off()


@pytest.fixture
def relay(fleet):
    relay = Relay(fleet.services)
    yield relay
    relay.close()


@pytest.fixture
def operator(fleet, monkeypatch):
    services = fleet.services
    exports = {"URL": services.url, "TOKEN": services.token, "CA": str(services.authority_file)}
    for name, value in exports.items():
        monkeypatch.setenv(f"WATZ_{name}", value)


@pytest.fixture
def new_reader(fleet, operator, tmp_path):
    readers = []

    def make(app):
        readers.append(Reader(fleet, app, tmp_path / unique("reader")))
        return readers[-1]

    yield make
    for reader in readers:
        reader.client.disconnect()
        reader.client.loop_stop()


@pytest.fixture
def app():
    return unique("app")
