"""`watz login` and `watz fleet`, against a real verifier."""

import json
import uuid

import pytest

PASSWORD = "correct horse battery\n"
ELSEWHERE = "https://127.0.0.1:1"


@pytest.fixture
def kept(watz, monkeypatch, tmp_path):
    """The folder of kept fleets, with no variable set."""
    for name in ("URL", "TOKEN", "CA", "FLEET"):
        monkeypatch.delenv(f"WATZ_{name}", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    return tmp_path / "watz/fleets"


@pytest.fixture
def log_in(fleet, watz, kept):
    def log_in(name, token=fleet.services.token, status=0):
        where = ["--url", fleet.services.url, "--ca", fleet.services.authority_file]
        return watz("login", "--with-token", "--fleet", name, *where, stdin=token, status=status)

    return log_in


def test_token_is_kept_for_its_owner_alone_and_never_printed(fleet, watz, kept, log_in):
    assert fleet.services.token not in log_in("lab") + watz("fleet", "list", "--json")
    assert "admin" in watz("account", "me")
    assert (kept.stat().st_mode & 0o777, (kept / "lab.json").stat().st_mode & 0o777) == (
        0o700,
        0o600,
    )

    (kept / "lab.json").chmod(0o644)
    assert "chmod 600" in watz("account", "me", status=1)


def test_each_fleet_has_its_own_token_and_a_new_login_needs_no_address(watz, log_in, monkeypatch):
    account = f"ada-{uuid.uuid4().hex[:8]}"
    log_in("one")
    watz("account", "set", account, "--role", "viewer", "--password", stdin=PASSWORD)
    log_in("two")
    assert account in watz("login", account, stdin=PASSWORD)
    assert "viewer" in watz("account", "me")
    listed = json.loads(watz("fleet", "list", "--json"))
    assert {each["name"]: each["default"] for each in listed} == {"one": False, "two": True}

    watz("fleet", "use", "one")
    assert "admin" in watz("account", "me")
    with monkeypatch.context() as patch:
        patch.setenv("WATZ_FLEET", "two")
        assert "viewer" in watz("account", "me")

    watz("fleet", "forget", "one")
    assert "watz login" in watz("account", "me", status=1)
    assert "No fleet is kept as one" in watz("fleet", "use", "one", status=1)


def test_console_link_leads_to_the_kept_fleet(fleet, watz, log_in):
    log_in("lab")
    assert watz("console").startswith(f"{fleet.services.url}/console/#link=")


def test_refused_login_leaves_the_kept_token(watz, log_in):
    log_in("lab")
    assert "token is missing or wrong" in log_in("lab", "wrong", status=1)
    assert "admin" in watz("account", "me")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"WATZ_URL": ELSEWHERE}, f"none is kept for {ELSEWHERE}"),
        ({"WATZ_URL": ELSEWHERE, "WATZ_FLEET": "lab"}, "Unset one"),
        ({"WATZ_TOKEN": "of-another-fleet"}, "WATZ_URL is not set"),
        ({"WATZ_FLEET": "../lab"}, "not a valid fleet name"),
    ],
)
def test_token_never_goes_to_another_fleet(watz, log_in, monkeypatch, variables, message):
    log_in("lab")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert message in watz("device", "list", status=1)


def test_variables_come_before_a_kept_token(fleet, watz, log_in, monkeypatch):
    log_in("lab")
    monkeypatch.setenv("WATZ_URL", fleet.services.url)
    monkeypatch.setenv("WATZ_CA", str(fleet.services.authority_file))
    assert "admin" in watz("account", "me")
    monkeypatch.setenv("WATZ_TOKEN", "wrong")
    assert "token is missing or wrong" in watz("account", "me", status=1)


def test_damaged_file_is_explained(watz, kept, log_in):
    log_in("lab")
    (kept / "lab.json").write_text("[]")
    assert "watz fleet forget lab" in watz("account", "me", status=1)
    watz("fleet", "forget", "lab")
    assert watz("fleet", "list", "--json").strip() == "[]"
