"""Webhooks, against a receiver of the test's own on loopback."""

import base64
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address, ip_network

import pytest

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_verifier.webhooks.addresses import check_address
from watz_verifier.webhooks.events import Event

from .fleet import eventually, module, refusal_of


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.calls.append((self.path, self.headers, body))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


def allow(fleet, *networks):
    fleet.client.call("PUT", "/v1/webhook-networks", {"networks": networks})


@pytest.fixture
def receiver(fleet):
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.calls, server.statuses = [], []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/hook"
        # Another test's rollout may yet finish.
        events = [Event.REFUSED, Event.REVOKED, Event.ROLLOUT_STARTED, Event.BOARD_FAILED]
        server.hook = fleet.client.call("POST", "/v1/webhooks", {"url": url, "events": events})
        server.deliveries = lambda: fleet.client.latest(
            f"/v1/webhooks/{server.hook['id']}/deliveries", None
        )
        yield server
        for webhook in fleet.client.call("GET", "/v1/webhooks"):
            fleet.client.call("DELETE", f"/v1/webhooks/{webhook['id']}")
        allow(fleet)
        server.shutdown()


def test_events_arrive_signed_and_repeats_do_not(fleet, receiver, app):
    allow(fleet, "127.0.0.1/32")
    board = fleet.board().connect()
    board.seal(fleet.client.push(module(), app, board.id))
    for _ in range(2):
        board.report(fleet.desired(board), "failed", code=Code.TRAPPED.value)
    assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED
    assert refusal_of(fleet.stranger().enrol) == Code.DEVICE_NOT_ENDORSED
    eventually(lambda: any(e["event"] == Event.BOARD_FAILED for e in receiver.deliveries()))
    fleet.settle(board)
    for _ in range(2):
        fleet.client.revoke(board.id)
    eventually(lambda: all(entry["delivered_at"] for entry in receiver.deliveries()))

    key, events = base64.b64decode(receiver.hook["secret"].removeprefix("whsec_")), {}
    for _, headers, body in receiver.calls:
        signed = f"{headers['Webhook-Id']}.{headers['Webhook-Timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
        assert headers["Webhook-Signature"] == f"v1,{signature}"
        events[json.loads(body)["type"]] = json.loads(body)["data"]
    assert len(receiver.deliveries()) == 4
    assert events["rollout.started"]["app"] == app
    assert events["rollout.board_failed"]["cause"] == "trapped"
    assert events["attestation.refused"]["verdict"] == "secret_not_granted"
    assert events["device.revoked"]["device"] == board.id
    assert key.hex() not in str(fleet.sql("SELECT k::text FROM data_keys k"))


def test_rollout_announces_each_turn_once(fleet, receiver, line):
    events = [event for event in Event if event.startswith("rollout.")]
    hook = fleet.client.call(
        "POST", "/v1/webhooks", {"url": receiver.hook["url"], "events": events}
    )
    first, last = line.add(2)
    rollout = line.push("new", plan={"waves": ["1"], "approval": True})
    line.succeed(rollout, first)
    line.control(rollout, "approve")
    line.fail(rollout, last)
    for action in ("resume", "pause", "resume"):
        line.control(rollout, action)
    for _ in range(2):
        line.succeed(rollout, last)
    for action in ("cancel", "rollback", "rollback"):
        line.control(rollout, action)
    rows = fleet.sql("SELECT body FROM deliveries WHERE webhook = $1 ORDER BY id", hook["id"])
    bodies = [json.loads(body) for (body,) in rows]
    turns = [b["type"].removeprefix("rollout.") for b in bodies if b["data"]["rollout"] == rollout]
    assert turns == [
        *("started", "approval_needed", "wave_started", "board_failed", "halted"),
        *("resumed", "paused", "resumed", "finished", "cancelled", "rolled_back"),
    ]


def test_failed_call_is_repeated_and_a_redirect_is_not_followed(fleet, receiver):
    allow(fleet, "127.0.0.1/32")
    receiver.statuses += [500, 307]
    fleet.client.revoke(fleet.board().id)
    eventually(lambda: receiver.deliveries()[0]["delivered_at"])
    assert [path for path, _, _ in receiver.calls] == ["/hook"] * 3
    assert len({(headers["Webhook-Id"], body) for _, headers, body in receiver.calls}) == 1


def test_private_address_is_not_called_however_it_is_spelt(fleet, receiver):
    for host in ("localhost", "2130706433", "[::ffff:127.0.0.1]"):  # all are the receiver
        fleet.client.call(
            "POST",
            "/v1/webhooks",
            {"url": f"http://{host}:{receiver.server_port}/", "events": [Event.REVOKED]},
        )
    fleet.client.revoke(fleet.board().id)
    eventually(lambda: len(fleet.sql("SELECT FROM deliveries WHERE last_error IS NOT NULL")) == 4)
    assert all("private address" in e for (e,) in fleet.sql("SELECT last_error FROM deliveries"))
    assert receiver.calls == []


@pytest.mark.parametrize(
    "address",
    """0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.2 169.254.0.1 172.16.0.1 192.0.0.8 192.168.0.1 224.0.0.1
       255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fc00::1
       fe80::1 fec0::1 ff0e::1""".split(),  # noqa: SIM905
)
def test_rule_refuses_every_kind_of_private_address(address):
    """The rule alone: it opens no connection."""
    with pytest.raises(WatzError, match="private address"):
        check_address(ip_address(address), "https", [ip_network("10.9.0.0/16")])


def test_rule_takes_listed_addresses_and_public_ones_with_tls():
    check_address(ip_address("10.9.0.1"), "http", [ip_network("10.9.0.0/16")])
    check_address(ip_address("11.0.0.1"), "https", [])
    with pytest.raises(WatzError, match="https"):
        check_address(ip_address("11.0.0.1"), "http", [])


@pytest.mark.parametrize("url", ["file:///x", "https://", "https://a:b@127.0.0.1/", "https://[::"])
def test_bad_url_is_refused(fleet, url):
    with pytest.raises(WatzError, match="webhook's URL"):
        fleet.client.call("POST", "/v1/webhooks", {"url": url})
