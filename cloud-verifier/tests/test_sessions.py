"""Browsers' sessions, one-time links, and the serving of the console's files."""

import re

import pytest

from .fleet import unique

CONSOLE = {"Watz-Console": "1"}
PASSWORD = "correct horse battery"


def link_code(client):
    return client.call("POST", "/v1/session/links")["path"].partition("#link=")[2]


def begin(fleet, body):
    browser = fleet.http()
    return browser, browser.post("/v1/session", json=body, headers=CONSOLE)


@pytest.fixture
def account(fleet):
    rights = {"role": "operator", "password": PASSWORD}
    return fleet.client.call("PUT", f"/v1/accounts/{unique('a')}", rights)["name"]


@pytest.fixture
def browser(fleet, account):
    return begin(fleet, {"name": account, "password": PASSWORD})[0]


def test_cookie_is_kept_from_scripts_and_other_sites_and_is_no_token(fleet, account):
    browser, answer = begin(fleet, {"name": account, "password": PASSWORD})
    cookie, *attributes = answer.headers["Set-Cookie"].split("; ")
    assert cookie.startswith(f"__Host-watz-{fleet.services.port}=") and not answer.content
    assert {"HttpOnly", "Secure", "SameSite=strict", "Path=/"} <= set(attributes)
    assert browser.get("/v1/me").json()["name"] == f"account:{account}"
    assert fleet.http(cookie.partition("=")[2]).get("/v1/me").status_code == 401


def test_wrong_password_gets_no_cookie(fleet, account):
    browser, answer = begin(fleet, {"name": account, "password": PASSWORD[::-1]})
    assert answer.status_code == 401 and not browser.cookies


@pytest.mark.parametrize(
    "headers", [{}, *(CONSOLE | {"Sec-Fetch-Site": site} for site in ("cross-site", "same-site"))]
)
def test_forged_request_is_refused(fleet, account, browser, headers):
    board = fleet.board()
    assert browser.post(f"/v1/devices/{board.id}/revoke", headers=headers).status_code == 403
    assert fleet.status(board) == "offline"
    credentials = {"name": account, "password": PASSWORD}
    assert fleet.http().post("/v1/session", json=credentials, headers=headers).status_code == 403
    assert browser.post(f"/v1/devices/{board.id}/revoke", headers=CONSOLE).status_code == 200


def test_no_preflight_is_granted(browser):
    asking = {"Origin": "https://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    answer = browser.options("/v1/sign-out", headers=asking)
    assert answer.status_code == 405 and "access-control-allow-origin" not in answer.headers


def test_link_works_once_with_its_makers_rights(fleet):
    code = link_code(fleet.acting_as("viewer"))
    unused = fleet.http()
    unused.cookies.set(f"__Host-watz-{fleet.services.port}", code)
    assert unused.get("/v1/me").status_code == 401
    browser, _ = begin(fleet, {"link": code})
    me = browser.get("/v1/me").json()
    assert me["role"] == "viewer"
    assert fleet.client.latest("/v1/audit", 1, {"actor": me["name"]})[0]["action"] == (
        "session.begin"
    )
    assert begin(fleet, {"link": code})[1].status_code == 401
    assert begin(fleet, {"link": next(iter(browser.cookies.values()))})[1].status_code == 401
    assert browser.post("/v1/session/links", headers=CONSOLE).status_code == 403


def test_links_and_sessions_expire(fleet, browser):
    code = link_code(fleet.client)
    fleet.sql("UPDATE sessions SET expires_at = now()")
    assert begin(fleet, {"link": code})[1].status_code == 401
    assert browser.get("/v1/me").status_code == 401


def test_session_and_link_end_with_their_token(fleet):
    maker = fleet.acting_as("viewer")
    (browser, _), spare = begin(fleet, {"link": link_code(maker)}), link_code(maker)
    maker.call("POST", "/v1/sign-out")
    assert browser.get("/v1/me").status_code == 401
    assert begin(fleet, {"link": spare})[1].status_code == 401


def test_signing_out_ends_the_session_but_not_the_token_behind_its_link(fleet):
    maker = fleet.acting_as("viewer")
    browser, _ = begin(fleet, {"link": link_code(maker)})
    copy = fleet.http()
    copy.cookies.update(browser.cookies)
    assert copy.get("/v1/me").status_code == 200
    browser.post("/v1/sign-out", headers=CONSOLE)
    assert not browser.cookies and copy.get("/v1/me").status_code == 401
    assert maker.call("GET", "/v1/me")["role"] == "viewer"


def test_command_prints_a_link_that_works(fleet, watz):
    address, _, code = watz("console").strip().partition("#link=")
    assert address == f"{fleet.services.url}/console/"
    assert begin(fleet, {"link": code})[1].status_code == 204


def test_pages_have_a_strict_policy_with_a_fresh_nonce(fleet):
    http = fleet.http()
    assert http.get("/").headers["Location"] == "/console/"
    first, second = http.get("/console/"), http.get("/console/devices/any")
    policy = first.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy
    nonce = re.search("'nonce-(.*?)'", policy)[1]
    assert nonce in first.text and second.is_success and nonce not in second.text
    script = re.search(r'src="(.*?\.js)"', first.text)[1]
    plain = http.get(script, headers={"Accept-Encoding": "identity"})
    assert plain.is_success and http.get(script).content == plain.content


@pytest.mark.parametrize(
    "name", ["absent.js", "%2e%2e/index.html", "%2e%2e%2f%2e%2e%2fa.js", "%00.js"]
)
def test_only_the_consoles_own_files_are_served(fleet, name):
    assert fleet.http().get(f"/console/assets/{name}").status_code == 404
