"""Accounts, OIDC, tokens and the audit log."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import asyncpg
import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from watz_sdk.errors import WatzError
from watz_verifier.access import passwords
from watz_verifier.access.guessing import guess
from watz_verifier.operation.rates import Limiter, Rates
from watz_verifier.problems import RateLimited

from .fleet import eventually, unique

PASSWORD = "correct horse battery"


def account(fleet, role="viewer", **fields):
    return fleet.client.call("PUT", f"/v1/accounts/{unique('ada')}", {"role": role, **fields})[
        "name"
    ]


def sign_in(fleet, name, password=PASSWORD):
    return fleet.http().post("/v1/sign-in", json={"name": name, "password": password})


def status_with(fleet, token):
    return fleet.http(token).get("/v1/me").status_code


def test_near_misses_of_a_token_are_refused(fleet):
    token, http = fleet.services.token, fleet.http()
    for header in ("", "Bearer", f"Bearer {token[:-1]}", f"Bearer {token}0", f"Basic {token}"):
        assert http.get("/v1/me", headers={"Authorization": header}).status_code == 401


def test_token_ends_when_it_expires_or_is_revoked(fleet):
    request = {"name": "ci", "role": "viewer", "days": 1}
    aged, revoked = (fleet.client.call("POST", "/v1/tokens", request) for _ in range(2))
    assert [status_with(fleet, made["token"]) for made in (aged, revoked)] == [200, 200]
    fleet.sql(
        "UPDATE tokens SET expires_at = expires_at - '1 day'::interval WHERE id = $1", aged["id"]
    )
    fleet.client.call("DELETE", f"/v1/tokens/{revoked['id']}")
    assert [status_with(fleet, made["token"]) for made in (aged, revoked)] == [401, 401]


def test_first_token_expires_in_production_and_a_new_one_replaces_it(private_fleet, tmp_path):
    fleet, new = private_fleet, os.urandom(32).hex()
    (tmp_path / "token").write_text(new)
    production = {"WATZ_TOKEN_FILE": str(tmp_path / "token"), "WATZ_DEVELOPMENT": "0"}
    fleet.replica(**production)
    assert (status_with(fleet, fleet.services.token), status_with(fleet, new)) == (401, 200)
    fleet.sql("UPDATE tokens SET expires_at = expires_at - interval '30 days'")
    fleet.replica(**production)
    assert status_with(fleet, new) == 401


def test_passwords_and_tokens_are_in_no_table_and_no_log(fleet):
    name = account(fleet, password=PASSWORD)
    secrets = [PASSWORD, sign_in(fleet, name).json()["token"], fleet.token("viewer")]
    secrets += [fleet.services.token, "wrong-password", "password-as-a-name"]
    assert sign_in(fleet, name, "wrong-password").status_code == 401
    assert sign_in(fleet, "password-as-a-name").status_code == 401
    fleet.http().get(f"/v1/{secrets[1]}?token={secrets[1]}")
    tables = str([fleet.sql(f"SELECT t::text FROM {t} t") for t in ("accounts", "tokens", "audit")])
    log = fleet.services.verifier.log_file.read_text()
    assert [s for s in secrets if s in tables + log or s.encode().hex() in tables] == []
    ((stored,),) = fleet.sql("SELECT password_hash FROM accounts WHERE name = $1", name)
    assert stored.startswith("$argon2id$v=19$m=65536,t=3,p=4$")
    assert any(json.loads(line).get("account") == name for line in log.splitlines())


def test_sign_in_follows_its_account(fleet):
    name = account(fleet, "operator", password=PASSWORD)
    first, second = (sign_in(fleet, name).json()["token"] for _ in range(2))
    fleet.client.call("PUT", f"/v1/accounts/{name}", {"role": "viewer"})
    assert fleet.http(first).get("/v1/audit").status_code == 403
    change = {"old": "not the password", "new": PASSWORD[::-1]}
    assert fleet.http(first).put("/v1/me/password", json=change).status_code == 409
    assert fleet.http(first).put("/v1/me/password", json=change | {"old": PASSWORD}).is_success
    assert (status_with(fleet, first), status_with(fleet, second)) == (200, 401)
    assert sign_in(fleet, name).status_code == 401
    fleet.client.call("DELETE", f"/v1/accounts/{name}")
    assert status_with(fleet, first) == 401


def test_guessing_a_password_is_cut_short(fleet):
    name = account(fleet, password=PASSWORD)
    statuses = [sign_in(fleet, name, f"guess {n}").status_code for n in range(14)]
    assert statuses[:10] == [401] * 10 and 429 in statuses


def test_strangers_guesses_do_not_lock_the_owner_out(fleet):
    def status(address, password):
        body, headers = {"name": name, "password": password}, {"X-Forwarded-For": address}
        return http.post("/v1/sign-in", json=body, headers=headers).status_code

    name = account(fleet, password=PASSWORD)
    http = fleet.http(url=fleet.replica(WATZ_TRUSTED_PROXIES="127.0.0.1")[1])
    eventually(lambda: status("192.0.2.1", "guess") == 429)
    assert status("192.0.2.2", PASSWORD) == 200
    familiar = fleet.sql("SELECT origin FROM sign_in_origins WHERE account = $1", name)
    assert [origin for (origin,) in familiar] == ["192.0.2.2"]


def test_accounts_limit_counts_only_failures_and_spares_familiar_origins():
    def attempt(origin, is_right, familiar=False):
        check = partial(asyncio.sleep, 0, is_right)
        return asyncio.run(guess(rates, "ada", origin, check, familiar=familiar))

    rates = Rates(*(Limiter(1, 3, clock=lambda: 0) for _ in range(6)))
    assert all(attempt(f"office {n}", True) for n in range(5))
    assert not any(attempt(f"stranger {n}", False) for n in range(3))
    with pytest.raises(RateLimited):
        attempt("new", True)
    assert attempt("home", True, familiar=True)


def test_only_so_many_hashes_wait(monkeypatch):
    async def crowd():
        calls = (passwords.is_right("", None) for _ in range(passwords.MOST_WAITING + 1))
        tasks = [asyncio.create_task(call) for call in calls]
        await asyncio.sleep(0)
        go.set()
        *served, refused = await asyncio.gather(*tasks, return_exceptions=True)
        assert all(result is True for result in served) and isinstance(refused, RateLimited)
        assert await passwords.is_right("", None)

    go = threading.Event()
    monkeypatch.setattr(passwords, "_matches", lambda *_: go.wait())
    asyncio.run(crowd())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"role": "viewer"}, "needs a password"),
        ({"role": "viewer", "password": "short"}, "at least 12"),
        ({"role": "developer", "oidc": "a@example.com"}, "at least one app"),
        ({"role": "admin", "apps": ["a"], "oidc": "a@example.com"}, "take none"),
    ],
)
def test_bad_account_is_refused(fleet, fields, message):
    with pytest.raises(WatzError, match=message):
        account(fleet, **fields)


def test_account_without_a_password_takes_none(fleet):
    assert sign_in(fleet, account(fleet, oidc=unique("mail")), "").status_code == 401


@pytest.mark.parametrize(
    ("lies", "status"),
    [
        ({}, 200),
        ({"iss": "https://127.0.0.1:1"}, 401),
        ({"aud": "another-client"}, 401),
        ({"azp": "another-client"}, 401),
        ({"exp": 1}, 401),
        ({"nonce": "of another sign-in"}, 401),
        ({"signer": rsa.generate_private_key(65537, 2048)}, 401),
        ({"algorithm": "none"}, 401),
        ({"algorithm": "HS256", "signer": "x" * 32}, 401),
        ({"email_verified": False}, 403),
    ],
    ids=lambda value: next(iter(value), "honest") if isinstance(value, dict) else None,
)
def test_oidc_takes_only_a_token_that_is_right_in_every_way(fleet, provider, lies, status):
    account(fleet, oidc=(email := f"{unique('Ada')}@example.com"))
    body = provider.authorization(email, **lies)
    assert fleet.http().post("/v1/sign-in/oidc", json=body).status_code == status
    assert fleet.http().post("/v1/sign-in/oidc", json=body).status_code == 401


def test_oidc_needs_an_account_and_the_code_verifier(fleet, provider):
    http, email = fleet.http(), unique("ada")
    assert http.post("/v1/sign-in/oidc", json=provider.authorization(email)).status_code == 403
    account(fleet, oidc=f"sub:{email}")
    stolen = provider.authorization(email) | {"code_verifier": "x" * 43}
    assert http.post("/v1/sign-in/oidc", json=stolen).status_code == 401
    posing = provider.authorization(f"sub:{email}", sub="someone else")
    assert http.post("/v1/sign-in/oidc", json=posing).status_code == 403
    assert http.post("/v1/sign-in/oidc", json=provider.authorization(email)).is_success


def test_login_command_goes_through_the_browser(fleet, watz, provider):
    name = account(fleet, oidc=(email := unique("ada")))
    command = [Path(sys.executable).with_name("watz"), "login", "--print"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ, **pipes) as login:
        try:
            login.stderr.readline()
            request = dict(httpx.URL(login.stderr.readline().strip()).params)
            back = {"code": provider.authorize(request, email), "state": request["state"]}
            with httpx.Client(base_url=request["redirect_uri"], trust_env=False, timeout=60) as web:
                assert web.get("", params=back | {"state": "forged"}).status_code == 400
                assert web.get("", params=back).is_success
            token = login.stdout.read().strip().removeprefix("export WATZ_TOKEN=")
        finally:
            login.kill()
    assert fleet.client_with(token).call("GET", "/v1/me")["name"] == f"account:{name}"


@pytest.mark.parametrize(
    "statement", ["UPDATE audit SET actor = ''", "DELETE FROM audit", "TRUNCATE audit"]
)
def test_audit_log_is_append_only(fleet, statement):
    with pytest.raises(asyncpg.RaiseError, match="append-only"):
        fleet.sql(statement)


def test_change_is_undone_if_its_audit_entry_cannot_be_written(fleet):
    board = fleet.board()
    fleet.sql(f"ALTER TABLE audit ADD CONSTRAINT broken CHECK (subject <> '{board.id}') NOT VALID")
    try:
        assert fleet.http(fleet.services.token).post(f"/v1/devices/{board.id}/revoke").is_error
    finally:
        fleet.sql("ALTER TABLE audit DROP CONSTRAINT broken")
    assert fleet.status(board) == "offline"
    fleet.acting_as("operator").revoke(board.id)
    (entry,) = fleet.client.latest("/v1/audit", 1, {"subject": board.id})
    assert (entry["action"], entry["address"]) == ("device.revoke", "127.0.0.1")
    assert entry["actor"].endswith(":operator")
