"""Two replicas, and servers that are killed while they are busy."""

import contextlib
import io
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from watz_provisioning.services import Services
from watz_sdk.client import Unreachable
from watz_sdk.codes import Code
from watz_sdk.formats import mqtt
from watz_sdk.formats.channel import msg3_size
from watz_sdk.formats.keys import new_key, point_of
from watz_sdk.formats.refusal import Refusal

from .fleet import NO_RATE_LIMITS, Fleet, eventually, module, refusal_of


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    services = Services(tmp_path_factory.mktemp("replicas"), variables=NO_RATE_LIMITS)
    services.start()
    with contextlib.ExitStack() as stack:
        stack.callback(services.stop)
        fleet = Fleet(services, services.home)
        stack.callback(fleet.close)
        fleet.second, fleet.second_url = fleet.replica()
        fleet.urls = services.url, fleet.second_url
        yield fleet


def finish_at(fleet, url, channel, msg2):
    answer = fleet.http(url=url).post("/v1/attest/evidence", content=msg2)
    if "Watz-Code" in answer.headers:
        return Code(int(answer.headers["Watz-Code"]))
    return channel.open_msg3(answer.raise_for_status().content)


def test_handshake_begun_on_one_ends_on_the_other(fleet, board):
    channel = board.handshake()
    assert finish_at(fleet, fleet.second_url, channel, board.msg2(channel)) == (1, b"model")


def test_the_same_msg2_sent_to_both_at_once_releases_one_secret(fleet, board):
    with ThreadPoolExecutor(4) as threads:
        for _ in range(20):
            channel = board.handshake()
            msg2 = board.msg2(channel)
            calls = [threads.submit(finish_at, fleet, url, channel, msg2) for url in fleet.urls * 2]
            results = [call.result() for call in calls]
            assert (results.count((1, b"model")), results.count(Code.REPLAYED)) == (1, 3)


def test_change_through_one_holds_on_the_other_at_once(fleet, board, app):
    other = fleet.client_with(fleet.services.token, fleet.second_url)
    assert board.attest() == (1, b"model")
    other.set_secret(app, "default", io.BytesIO(b"newer"))
    assert board.attest() == (2, b"newer")
    other.retire_release(app, board.identity.release.hex())
    assert refusal_of(board.attest) == Code.RELEASE_NOT_APPROVED


def test_replicas_share_the_boards_messages(fleet, board, app):
    def handled():
        line = 'watz_board_messages_total{outcome="handled",subject="log"} '
        texts = (fleet.http(fleet.services.token, url).get("/metrics").text for url in fleet.urls)
        return [float((text.partition(line)[2] or "0").split()[0]) for text in texts]

    board.connect().write(app, *(b"%d\n" % number for number in range(100)))
    eventually(lambda: sum(handled()) == 100)
    assert min(handled()) > 0
    assert [int(entry["text"]) for entry in fleet.client.logs(app)] == list(range(100))


class Load:
    """Operators endorse boards through both replicas, while a board attests."""

    def __init__(self, fleet, board):
        self.endorsed, self.secrets, self._ending = [], [], threading.Event()
        clients = [fleet.client_with(fleet.services.token, url) for url in fleet.urls * 2]
        steps = [lambda c=c: self.endorsed.append(c.endorse(point_of(new_key()))) for c in clients]
        steps.append(lambda: self.secrets.append(board.attest()))
        self._threads = ThreadPoolExecutor(len(steps))
        self._runs = [self._threads.submit(self._repeat, step) for step in steps]

    def _repeat(self, step):
        while not self._ending.is_set():
            try:
                step()
            except (Unreachable, httpx.TransportError):
                self._ending.wait(0.05)
            except httpx.HTTPStatusError as error:
                assert error.response.status_code == 503
                self._ending.wait(0.05)
            except Refusal as refusal:  # a crash of PostgreSQL ends the open sessions
                assert refusal.code is Code.UNKNOWN_SESSION

    def wait_for_progress(self):
        goals = len(self.endorsed) + 20, len(self.secrets) + 5
        eventually(lambda: len(self.endorsed) >= goals[0] and len(self.secrets) >= goals[1])

    def close(self):
        self._ending.set()
        self._threads.shutdown()
        for run in self._runs:
            run.result()


def kill(daemon):
    """With its children, as a power cut would."""
    pid = daemon.pid
    os.kill(pid, signal.SIGSTOP)
    family = [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
    for member in family:
        with contextlib.suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)
    eventually(lambda: not any(Path(f"/proc/{member}/fd/2").exists() for member in family))
    eventually(lambda: not Path(f"/proc/{pid}").exists())


@pytest.mark.parametrize("victim", ["replica", "database", "broker"])
def test_killing_a_server_under_load_loses_nothing_acknowledged(fleet, board, app, victim):
    services, revoked = fleet.services, fleet.board().connect()
    fleet.client.revoke(revoked.id)
    eventually(lambda: revoked.is_cut_off)
    survivors = {d: d.pid for d in (services.verifier, fleet.second)}
    with contextlib.closing(Load(fleet, board)) as load:
        load.wait_for_progress()
        if victim == "replica":
            kill(fleet.second)
            del survivors[fleet.second]
            load.wait_for_progress()
            services.start_replica(fleet.second, httpx.URL(fleet.second_url).port)
        elif victim == "database":
            kill(services.database.daemon)
            eventually(lambda: not fleet.client.is_ready())
            services.database.start(services.database_port)
        else:
            kill(services.broker.daemon)
            eventually(lambda: not fleet.client.is_ready())
            load.wait_for_progress()
            services.broker.start(services.broker_port, services.keys)
        for url in fleet.urls:
            eventually(fleet.client_with(None, url).is_ready)
        load.wait_for_progress()

    acknowledged = {device["id"] for device in load.endorsed}
    assert acknowledged <= {device["id"] for device in fleet.client.devices(status="offline")}
    assert acknowledged <= {entry["subject"] for entry in fleet.client.latest("/v1/audit", None)}
    logged = [e for e in fleet.client.attestations(board.id) if e["verdict"] == "ok"]
    assert len(logged) >= len(load.secrets) and set(load.secrets) == {(1, b"model")}
    assert all(daemon.pid == pid for daemon, pid in survivors.items())

    before = fleet.desired(board.connect())
    fleet.client.push(module(), app, board.id, arguments=["again"])
    assert board.launch_of(*board.next_desired(before.sequence).apps).arguments == (b"again",)

    def is_banned():
        revoked.disconnect()
        with contextlib.suppress(ConnectionError):  # the ban can come while it tries
            revoked.connect(enrolment=revoked.enrolment)
            return not revoked.publish(f"watz/{revoked.id}/up/state", mqtt.State(0).encode())

    eventually(is_banned)


def test_boards_output_waits_for_the_database(fleet, board, app):
    board.connect()
    fleet.services.database.stop()
    board.write(app, b"kept")
    fleet.services.database.start(fleet.services.database_port)
    eventually(lambda: fleet.sql("SELECT FROM app_logs WHERE app = $1", app))


def test_replica_that_is_told_to_stop_finishes_the_secret_that_it_is_sending(fleet, board, app):
    (replica, url), size = fleet.replica(), 32 << 20
    fleet.client.set_secret(app, "default", io.BytesIO(bytes(size)))
    msg2 = board.msg2(board.handshake())
    with fleet.http(url=url).stream("POST", "/v1/attest/evidence", content=msg2) as response:
        os.kill(replica.pid, signal.SIGTERM)
        eventually(lambda: not fleet.client_with(None, url).is_ready())
        assert len(response.read()) == msg3_size(size)
    eventually(lambda: not replica.running)
    assert '"Stopped"' in replica.log_file.read_text().splitlines()[-1]
