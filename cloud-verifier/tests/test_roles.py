"""Every route against every role. A new route needs a row in TABLE."""

import base64
import io
import re
from typing import NamedTuple

import pytest

from watz_sdk.formats import cbor
from watz_sdk.formats.evidence import Kind
from watz_sdk.formats.keys import new_key, point_of
from watz_verifier.api import ROUTES

from .fleet import module, unique
from .simulated_board import FIRMWARE, certificate_request

ROLES = ["anyone", "viewer", "developer", "operator", "admin"]
PASSWORD = "correct horse battery"


class Row(NamedTuple):
    route: str
    least: str
    audited_as: str | None = None
    body: str | None = None  # a method of Stage
    status: range = range(200, 300)


BAD_MESSAGE = range(400, 401)  # the boards' own tests send good ones
TABLE = [
    Row("GET /health", "anyone"),
    Row("GET /ready", "anyone"),
    Row("GET /.well-known/jwks.json", "anyone"),
    Row("POST /v1/attest/handshake", "anyone", status=BAD_MESSAGE),
    Row("POST /v1/attest/evidence", "anyone", status=BAD_MESSAGE),
    Row("POST /v1/time", "anyone", body="time_request"),
    Row("POST /v1/enrol/challenge", "anyone"),
    Row("POST /v1/enrol", "anyone", status=BAD_MESSAGE),
    Row("POST /v1/sign-in", "anyone", "account.sign_in", "credentials"),
    Row("GET /v1/sign-in/oidc", "anyone"),
    Row("POST /v1/sign-in/oidc", "anyone", "account.sign_in", "authorization"),
    Row("POST /v1/sign-out", "viewer", "token.revoke"),
    Row("POST /v1/session", "anyone", "account.sign_in", "credentials"),
    Row("POST /v1/session/links", "viewer", "session.link"),
    Row("GET /v1/me", "viewer"),
    Row("PUT /v1/me/password", "viewer", "account.password", "new_password"),
    Row("GET /metrics", "viewer"),
    Row("GET /openapi.json", "viewer"),
    Row("POST /v1/challenges", "viewer"),
    Row("POST /v1/verify", "viewer", body="quote"),
    Row("GET /v1/attestations", "viewer"),
    Row("GET /v1/devices", "viewer"),
    Row("GET /v1/sorted-devices", "viewer"),
    Row("GET /v1/attestation-counts", "viewer"),
    Row("GET /v1/census", "viewer"),
    Row("GET /v1/apps", "viewer"),
    Row("GET /v1/secrets/{app}/{name}/receipts", "viewer"),
    Row("GET /v1/secrets/{app}/{name}/receipt-count", "viewer"),
    Row("GET /v1/device-count", "viewer"),
    Row("GET /v1/devices/{device}", "viewer"),
    Row("GET /v1/device-file", "viewer"),
    Row("POST /v1/device-file", "operator", "device.import", "device_file"),
    Row("POST /v1/devices", "operator", "device.endorse", "endorsement"),
    Row("PATCH /v1/devices/{device}", "operator", "device.describe", "labels"),
    Row("POST /v1/devices/{device}/attest", "operator", "device.attest"),
    Row("POST /v1/devices/{device}/revoke", "operator", "device.revoke"),
    Row("POST /v1/devices/{device}/decommission", "operator", "device.decommission"),
    Row("GET /v1/groups", "viewer"),
    Row("POST /v1/groups", "operator", "group.unprotect", "protection"),
    Row("GET /v1/firmware", "viewer"),
    Row("POST /v1/firmware", "operator", "firmware.accept", "build"),
    Row("POST /v1/firmware/retire", "operator", "firmware.retire", "accepted_build"),
    Row("GET /v1/firmware/minimums", "viewer"),
    Row("POST /v1/firmware/minimums", "operator", "firmware.minimum", "minimum"),
    Row("POST /v1/releases", "developer", "release.upload", "new_module"),
    Row("GET /v1/apps/{app}/releases", "viewer"),
    Row("POST /v1/apps/{app}/releases/{release}/approve", "operator", "release.approve"),
    Row("POST /v1/apps/{app}/releases/{release}/retire", "developer", "release.retire"),
    Row("GET /v1/apps/{app}/minimum-version", "viewer"),
    Row("PUT /v1/apps/{app}/minimum-version", "operator", "release.minimum", "first_version"),
    Row("GET /v1/apps/{app}/leases", "viewer"),
    Row("PUT /v1/apps/{app}/leases/{name}", "operator", "lease.set", "one_day"),
    Row("DELETE /v1/apps/{app}/leases/{name}", "operator", "lease.lift"),
    Row("GET /v1/apps/{app}/logs", "viewer"),
    Row("GET /v1/apps/{app}/readers", "viewer"),
    Row("POST /v1/apps/{app}/readers", "operator", "reader.add", "reader_request"),
    Row("DELETE /v1/apps/{app}/readers/{reader}", "operator", "reader.remove"),
    Row("POST /v1/apps/{app}/volumes/{device}/reset", "operator", "volume.reset"),
    Row("POST /v1/rollouts", "developer", "rollout.start", "push"),
    Row("POST /v1/rollout-preview", "developer", body="push"),
    Row("GET /v1/rollouts", "viewer"),
    Row("GET /v1/rollouts/{rollout}", "viewer"),
    Row("GET /v1/rollouts/{rollout}/boards", "viewer"),
    Row("POST /v1/rollouts/{rollout}/pause", "developer", "rollout.pause"),
    Row("POST /v1/rollouts/{rollout}/resume", "developer", "rollout.resume"),
    Row("POST /v1/rollouts/{rollout}/cancel", "developer", "rollout.cancel"),
    Row("POST /v1/rollouts/{rollout}/rollback", "developer", "rollout.rollback"),
    Row("POST /v1/rollouts/{rollout}/approve", "operator", "rollout.approve", "force"),
    Row("GET /v1/devices/{device}/apps", "viewer"),
    Row("GET /v1/secrets/{app}", "viewer"),
    Row("PUT /v1/secrets/{app}/{name}", "operator", "secret.set"),
    Row("PUT /v1/secrets/{app}/{name}/grant", "operator", "secret.grant", "grant"),
    Row("POST /v1/secrets/{app}/{name}/versions/{version}/use", "operator", "secret.use"),
    Row("DELETE /v1/secrets/{app}/{name}", "operator", "secret.delete"),
    Row("GET /v1/audit", "operator"),
    Row("GET /v1/keys", "operator"),
    Row("GET /v1/accounts", "admin"),
    Row("PUT /v1/accounts/{name}", "admin", "account.set", "rights"),
    Row("DELETE /v1/accounts/{name}", "admin", "account.delete"),
    Row("GET /v1/tokens", "admin"),
    Row("POST /v1/tokens", "admin", "token.create", "token_request"),
    Row("DELETE /v1/tokens/{token}", "admin", "token.revoke"),
    Row("GET /v1/webhooks", "admin"),
    Row("POST /v1/webhooks", "admin", "webhook.create", "webhook_request"),
    Row("DELETE /v1/webhooks/{webhook}", "admin", "webhook.delete"),
    Row("GET /v1/webhooks/{webhook}/deliveries", "admin"),
    Row("GET /v1/webhook-networks", "admin"),
    Row("PUT /v1/webhook-networks", "admin", "webhook.networks", "networks"),
]


class Stage:
    """Makes what a call needs to succeed: its path's parameters by name, and its body."""

    def __init__(self, fleet, provider, row, role):
        self.fleet, self.admin, self.provider, self.row = fleet, fleet.client, provider, row
        self.own_app, self.pushed = unique("app"), None
        apps = [self.own_app] * (role == "developer")
        if role != "anyone" and row.body == "new_password":
            account = self.account(role=role, apps=apps, password=PASSWORD)
            token = self.admin.call("POST", "/v1/sign-in", {"name": account, "password": PASSWORD})
            self.http = fleet.http(token["token"])
        else:
            self.http = fleet.http(None if role == "anyone" else fleet.token(role, *apps))

    def request(self):
        method, pattern = self.row.route.split()
        path = re.sub("{(.*?)}", lambda found: str(getattr(self, found[1])()), pattern)
        body = getattr(self, self.row.body)() if self.row.body else b""
        content = {"content" if isinstance(body, bytes) else "json": body}
        return self.http.build_request(method, path, headers={"Watz-Console": "1"}, **content)

    def account(self, **fields):
        return self.admin.call("PUT", f"/v1/accounts/{unique('a')}", self.rights() | fields)["name"]

    def developers_push(self):
        if not self.pushed:
            self.board = self.fleet.board()
            developer = self.fleet.acting_as("developer", self.own_app)
            self.pushed = developer.push(module(), self.own_app, self.board.id)
        return self.pushed

    def app(self):
        return self.own_app if "secrets" in self.row.route else self.developers_push()["app"]

    def release(self):
        return self.developers_push()["release"]

    def rollout(self):
        return self.developers_push()["id"]

    def name(self):
        if "accounts" in self.row.route:
            return self.account(oidc=unique("mail"))
        if "leases" in self.row.route:
            path = f"/v1/apps/{self.own_app}/leases/default"
            return self.admin.call("PUT", path, self.one_day())["secret"]
        return self.admin.set_secret(self.own_app, "default", io.BytesIO(b"x"))["name"]

    def version(self):
        return 1

    def first_version(self):
        return {"version": 1}

    def one_day(self):
        return {"seconds": 86400}

    def device(self):
        return self.board.id if self.pushed else self.fleet.board().id

    def reader(self):
        return self.admin.add_reader(self.own_app, certificate_request(new_key()))["id"]

    def reader_request(self):
        return {"request": base64.b64encode(certificate_request(new_key())).decode()}

    def time_request(self):
        return cbor.message(bytes(32))

    def token(self):
        return self.admin.call("POST", "/v1/tokens", self.token_request())["id"]

    def webhook(self):
        return self.admin.call("POST", "/v1/webhooks", self.webhook_request())["id"]

    def credentials(self):
        return {"name": self.account(password=PASSWORD), "password": PASSWORD}

    def authorization(self):
        self.account(oidc=(email := f"{unique('a')}@example.com"))
        return self.provider.authorization(email)

    def new_password(self):
        return {"old": PASSWORD, "new": PASSWORD[::-1]}

    def quote(self):
        pushed = self.developers_push()
        self.board.seal(pushed)
        nonce = self.http.post("/v1/challenges").json().get("nonce", "0" * 64)
        evidence = self.board.evidence(Kind.APP, bytes.fromhex(nonce))
        return {"nonce": nonce, "evidence": base64.b64encode(evidence).decode()}

    def device_file(self):
        return f"public_key\n{point_of(new_key()).hex()}\n".encode()

    def endorsement(self):
        return {"device": point_of(new_key()).hex()}

    def labels(self):
        return {"labels": {"a": "b"}}

    def protection(self):
        return {"name": unique("group"), "protected": False}

    def minimum(self):
        return {"board": unique("board"), "version": 1}

    def build(self):
        return self.minimum() | dict.fromkeys(("optee_hash", "ta_hash"), FIRMWARE.ta_hash.hex())

    def accepted_build(self):
        self.admin.call("POST", "/v1/firmware", build := self.build())
        return build

    def new_module(self):
        return module(unique("data").encode())

    def push(self):
        return {"app": self.own_app, "release": self.release(), "to": self.board.id}

    def force(self):
        return {"force": True}

    def grant(self):
        return {"groups": ["all"], "unvetted": True}

    def rights(self):
        return {"role": "viewer"}

    def token_request(self):
        return self.rights() | {"name": "made"}

    def webhook_request(self):
        return {"url": f"{self.fleet.services.url}/health"}

    def networks(self):
        return {"networks": []}


def test_table_has_every_route():
    assert sorted(row.route for row in TABLE) == sorted(f"{r.method} {r.path}" for r in ROUTES)


def test_every_call_that_changes_something_is_audited():
    quiet = {row.route for row in TABLE if not row.audited_as and not row.route.startswith("GET")}
    quiet -= {"POST /v1/time", "POST /v1/rollout-preview"}  # they store nothing
    in_the_attestation_log = "/v1/(attest/.*|enrol.*|challenges|verify)"
    assert all(re.fullmatch(f"POST {in_the_attestation_log}", route) for route in quiet)


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row.route)
def test_route_admits_its_role_and_those_above(fleet, provider, row):
    for role in ROLES:
        stage = Stage(fleet, provider, row, role)
        request = stage.request()
        (last,) = fleet.client.latest("/v1/audit", 1)
        answer = stage.http.send(request)
        since = [e for e in fleet.client.latest("/v1/audit", 20) if e["id"] > last["id"]]
        added = [entry["action"] for entry in since if entry["actor"] != "verifier"]
        if ROLES.index(role) >= ROLES.index(row.least):
            assert answer.status_code in row.status, (role, answer.text)
            assert added == [row.audited_as] * bool(row.audited_as)
        else:
            refusal = (401, "unauthenticated") if role == "anyone" else (403, "forbidden")
            assert (answer.status_code, answer.json()["code"], added) == (*refusal, []), role
    for webhook in fleet.client.call("GET", "/v1/webhooks"):
        fleet.client.call("DELETE", f"/v1/webhooks/{webhook['id']}")


@pytest.mark.parametrize(
    "row",
    [row for row in TABLE if re.search("{app}|{rollout}|POST /v1/rollout|verify", row.route)],
    ids=lambda row: row.route,
)
def test_developer_is_kept_out_of_other_apps(fleet, provider, row):
    request = Stage(fleet, provider, row, "developer").request()
    request.headers["Authorization"] = f"Bearer {fleet.token('developer', 'another')}"
    answer = fleet.http().send(request)
    assert (answer.status_code, answer.json()["code"]) == (403, "forbidden")
