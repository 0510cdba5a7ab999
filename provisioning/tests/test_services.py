import asyncio
import contextlib
import socket
from pathlib import Path

import asyncpg
import pytest

from watz_provisioning.services import Services
from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import new_key, point_of


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    closed = tmp_path_factory.mktemp("closed")
    services = Services(closed / ("a long name, with spaces & ünïcode " * 4) / "home")
    services.start()
    yield services
    services.stop()
    assert closed.stat().st_mode & 0o777 == 0o700


def pids(services):
    return [d.pid for d in (services.database.daemon, services.broker.daemon, services.verifier)]


def test_starting_twice_starts_nothing(services):
    before = pids(services)
    Services(services.home).start()
    assert pids(services) == before and all(before)


def test_database_and_broker_are_unprivileged(services):
    for pid in pids(services)[:2]:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        status = {name: values for name, *values in map(str.split, lines)}
        assert "0" not in status["Uid:"] and int(status["CapEff:"][0], 16) == 0


def test_servers_listen_on_ipv4_loopback_only(services):
    links = [link for pid in pids(services) for link in Path(f"/proc/{pid}/fd").iterdir()]
    held = set()
    for link in links:
        with contextlib.suppress(FileNotFoundError):  # a connection that has just closed
            held.add(link.readlink().name)
    tables = [path.read_text() for path in Path("/proc/net").glob("tcp*")]
    rows = [line.split() for table in tables for line in table.splitlines()[1:]]
    listening = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in held]
    assert [address.split(":")[0] for address in listening] == ["0100007F"] * 4


def test_database_wants_its_password(services):
    with pytest.raises(asyncpg.InvalidPasswordError):
        asyncio.run(asyncpg.connect(services.database_url, password="guess"))


def test_restart_keeps_data_token_and_each_port_that_is_still_free(services):
    with services.client() as client:
        device = client.endorse(point_of(new_key()))
    token, port, broker_port = services.token, services.port, services.broker_port
    Services(services.home).stop()
    assert pids(services) == [None] * 3
    with socket.create_server(("127.0.0.1", broker_port)):
        services.start()
    assert (services.token, services.port) == (token, port) and services.broker_port != broker_port
    with services.client() as client:
        assert client.devices() == [device]


def test_failed_start_names_the_cause_and_leaves_nothing_running(tmp_path):
    services = Services(tmp_path)
    services.keys.create_missing(["127.0.0.1"])
    (services.keys.online / "release.key").write_text("damaged")
    with pytest.raises(WatzError, match=r"release\.key"):
        services.start()
    assert pids(services) == [None] * 3
