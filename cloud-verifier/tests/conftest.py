import io

import pytest

from watz_provisioning.services import Services

from .fleet import Fleet, module, unique


@pytest.fixture(scope="session")
def production_services(tmp_path_factory):
    services = Services(tmp_path_factory.mktemp("production"), development=False)
    services.start()
    yield services
    services.stop()


@pytest.fixture
def fleet(production_services, tmp_path):
    """Tests share the servers, so each uses its own boards, groups and apps."""
    fleet = Fleet(production_services, tmp_path)
    yield fleet
    fleet.close()


@pytest.fixture
def private_fleet(tmp_path):
    """In development mode, for a test that stops servers or pushes to all."""
    services = Services(tmp_path / "home")
    services.start()
    try:
        fleet = Fleet(services, tmp_path)
        yield fleet
        fleet.close()
    finally:
        services.stop()


@pytest.fixture
def app():
    return unique("app")


@pytest.fixture
def board(fleet, app):
    """An endorsed board that runs `app`, whose default secret is b"model"."""
    board = fleet.board()
    board.seal(fleet.client.push(module(), app, board.id))
    fleet.client.set_secret(app, "default", io.BytesIO(b"model"))
    return board
