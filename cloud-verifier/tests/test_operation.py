"""Rate limits, problems, metrics, retention, and the queues inside the verifier."""

import asyncio
import datetime
import io
import time
from unittest.mock import Mock

import pytest
import uvicorn
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families
from uvicorn.server import ServerState

from watz_sdk.codes import Code
from watz_verifier.batching import Batch
from watz_verifier.gateway.inbox import Inbox, Message
from watz_verifier.operation.connections import HttpConnection
from watz_verifier.operation.rates import Limiter, origin

from .fleet import eventually, refusal_of


def test_each_limit_refuses_its_own_source_and_no_other(fleet):
    rates = dict.fromkeys(("PER_ADDRESS", "PER_CALLER", "OF_STRANGERS"), "1")
    _, url = fleet.replica(**{f"WATZ_RATE_{name}": rate for name, rate in rates.items()})
    greedy, anyone = fleet.http(fleet.token("viewer"), url), fleet.http(url=url)
    for http, path in ((greedy, "/v1/me"), (anyone, "/health")):
        for number in range(1000):  # a forged address must not buy a new allowance
            answer = http.get(path, headers={"X-Forwarded-For": f"2001:db8:{number}::"})
            if answer.is_error:
                break
        assert (answer.json()["code"], answer.headers["Retry-After"]) == ("rate_limited", "1")
        assert fleet.http(fleet.token("viewer"), url).get("/v1/me").is_success


def test_flood_of_strangers_is_refused_but_not_all_listed(fleet):
    _, url = fleet.replica(WATZ_RATE_OF_STRANGERS="1")
    http = fleet.http(url=url)

    def is_listed():
        stranger = fleet.stranger()
        stranger.http = http
        assert refusal_of(stranger.enrol) == Code.DEVICE_NOT_ENDORSED
        return bool(fleet.client.devices(search=stranger.id))

    assert is_listed()
    eventually(lambda: not is_listed())


def test_address_behind_a_trusted_proxy_is_the_one_audited(fleet):
    _, url = fleet.replica(WATZ_TRUSTED_PROXIES="127.0.0.1")
    http = fleet.http(fleet.token("viewer"), url)
    assert http.post("/v1/sign-out", headers={"X-Forwarded-For": "192.0.2.7"}).is_success
    (entry,) = fleet.client.latest("/v1/audit", 1, {"action": "token.revoke"})
    assert entry["address"] == "192.0.2.7"


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([0, 0, 0, 0.125, 0.5, 4]), max_size=60))
def test_limiter_is_a_token_bucket(pauses):
    now, tokens = 0, 4
    limiter = Limiter(2, 4, clock=lambda: now)
    for pause in pauses:
        now, tokens = now + pause, min(tokens + 2 * pause, 4)
        assert limiter.wait_for("key") == max(1 - tokens, 0) / 2
        tokens -= tokens >= 1


@pytest.mark.parametrize(
    ("sent", "waited", "is_closed"),
    [
        (b"", 31, True),
        (b"GET / HTTP/1.1\r\nHost:", 31, True),
        (b"GET / HTTP/1.1\r\nHost:", -31, False),
        (b"GET / HTTP/1.1\r\nHost: " + b"a" * 70_000, -31, True),
        (b"PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\nx", 31, True),
        (b"PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\nxx", 31, False),
    ],
    ids=["silent", "slow-head", "in-time", "endless-head", "slow-body", "slow-answer"],
)
def test_client_that_stalls_is_dropped_but_not_one_that_waits_for_us(sent, waited, is_closed):
    async def never_answers(scope, receive, send):
        await asyncio.Event().wait()

    async def run():
        config = uvicorn.Config(never_answers, log_config=None)
        connection = HttpConnection(config=config, server_state=ServerState(), app_state={})
        transport = Mock(asyncio.Transport, **{"get_extra_info.return_value": None})
        connection.connection_made(transport)
        connection.data_received(sent)
        connection.close_if_stalled(time.monotonic() + waited)
        assert transport.close.called == is_closed
        await asyncio.sleep(0)  # lets the request's task start before it is cancelled

    asyncio.run(run())


def test_one_ipv6_network_is_one_source():
    assert origin("2001:db8::1") == origin("2001:db8::2") != origin("2001:db8:0:1::1")
    assert origin("::ffff:192.0.2.1") != origin("::ffff:192.0.2.2")


def test_every_failure_is_a_problem_with_a_code(fleet):
    http = fleet.http(fleet.services.token)
    for answer, status, code in [
        (http.get("/nowhere"), 404, "not_found"),
        (http.delete("/v1/audit"), 405, "method_not_allowed"),
        (http.get("/v1/devices?limit=0"), 422, "invalid_request"),
        (http.post("/v1/devices", content=bytes(300_000)), 413, "too_large"),
        (http.post("/v1/enrol"), 400, "malformed"),
    ]:
        assert answer.headers["Content-Type"] == "application/problem+json"
        expected = {"status": status, "code": code, "type": f"urn:watz:problem:{code}"}
        assert answer.json().items() >= expected.items() and answer.status_code == status


def test_metrics_count_verdicts_and_boards(fleet, board):
    def sample(name, **labels):
        text = fleet.http(fleet.services.token).get("/metrics").text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return sum(s.value for s in samples if (s.name, s.labels) == (name, labels))

    def read():
        granted = sample("watz_attestations_total", purpose="secret", verdict="ok")
        return granted, sample("watz_devices", status="revoked")

    granted, revoked = read()
    board.attest()
    fleet.client.revoke(board.id)
    assert read() == (granted + 1, revoked + 1)


def test_old_logs_and_old_versions_go_and_the_rest_stays(fleet, board, app):
    for number in range(2, 9):
        fleet.client.set_secret(app, "default", io.BytesIO(b"%d" % number))
    fleet.client.call("POST", f"/v1/secrets/{app}/default/versions/2/use")
    board.attest()
    board.connect().write(app, b"old")
    fleet.settle(board)
    for table, column in [
        ("app_logs", "time"),
        ("attestations", "time"),
        ("secret_versions", "created_at"),
    ]:
        fleet.sql(f"UPDATE {table} SET {column} = now() - interval '8 days' WHERE app = $1", app)
    board.attest()
    board.write(app, b"new")
    fleet.settle(board)

    fleet.replica(WATZ_ATTESTATION_DAYS="7", WATZ_APP_LOG_DAYS="7")  # sweeps as it starts
    eventually(lambda: fleet.client.secrets(app)[0]["versions"] == [2, 4, 5, 6, 7, 8])
    assert [entry["text"] for entry in fleet.client.logs(app)] == ["new"]
    assert len(fleet.client.attestations(app=app)) == 1
    assert board.attest() == (2, b"2")


def test_board_that_floods_the_inbox_loses_only_its_own_messages():
    async def run():
        inbox, now = Inbox(), datetime.datetime.now(datetime.UTC)
        taken = [inbox.put("flood", Message("state", b"%9000d" % n, now)) for n in range(2000)]
        assert taken[0] and not taken[-1]
        assert inbox.put("quiet", Message("state", b"hello", now))
        order = []
        while inbox.size:
            device_id, (message,) = await inbox.take()
            order.append(message.payload.strip())
            inbox.give_back(device_id, 1)
        assert order.pop(1) == b"hello" and list(map(int, order)) == list(range(sum(taken)))

    asyncio.run(run())


def test_batch_gives_each_its_own_answer_and_survives_a_failure():
    runs = []

    async def double(items):
        runs.append(items)
        await asyncio.sleep(0)
        return [2 // item and 2 * item for item in items]

    async def run():
        batch = Batch(double)
        first, abandoned = batch(1), batch(1)
        await asyncio.sleep(0)
        abandoned.cancel()
        assert await asyncio.gather(first, batch(2), batch(1)) == [2, 4, 2]
        (failure,) = await asyncio.gather(batch(0), return_exceptions=True)
        assert isinstance(failure, ZeroDivisionError) and await batch(2) == 4

    asyncio.run(run())
    assert runs == [[1, 1], [2, 1], [0], [2]]
