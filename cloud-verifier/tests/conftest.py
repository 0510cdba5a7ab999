import io

import pytest

from watz_provisioning.services import Services
from watz_sdk.cli.main import main

from .fleet import NO_RATE_LIMITS, Fleet, module, unique
from .line import Line
from .oidc_provider import Provider


@pytest.fixture(scope="session")
def provider(tmp_path_factory):
    with Provider(tmp_path_factory.mktemp("provider")) as provider:
        yield provider


@pytest.fixture(scope="session")
def production_services(tmp_path_factory, provider):
    home = tmp_path_factory.mktemp("production")
    services = Services(home, development=False, variables=NO_RATE_LIMITS | provider.variables)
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
    services = Services(tmp_path / "home", variables=NO_RATE_LIMITS)
    services.start()
    try:
        fleet = Fleet(services, tmp_path)
        yield fleet
        fleet.close()
    finally:
        services.stop()


@pytest.fixture
def watz(fleet, monkeypatch, capsys):
    monkeypatch.setenv("WATZ_URL", fleet.services.url)
    monkeypatch.setenv("WATZ_TOKEN", fleet.services.token)
    monkeypatch.setenv("WATZ_CA", str(fleet.services.authority_file))

    def run(*words, status=0, stdin=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        found = main([str(word) for word in words])
        captured = capsys.readouterr()
        assert found == status, captured.err
        return captured.err if status else captured.out

    return run


@pytest.fixture
def app():
    return unique("app")


@pytest.fixture
def line(fleet, app):
    return Line(fleet, app)


@pytest.fixture
def board(fleet, app):
    """An endorsed board that runs `app`, whose default secret is b"model"."""
    board = fleet.board()
    board.seal(fleet.client.push(module(), app, board.id))
    fleet.client.set_secret(app, "default", io.BytesIO(b"model"))
    return board
