"""The ways in and out, and what is shown when the session or the verifier goes away."""

from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from watz_sdk.cli.console import sign_in_link

from ..fleet import unique

PASSWORD = "correct horse battery"


@pytest.fixture
def account(fleet):
    name = unique("a")
    rights = {"role": "operator", "password": PASSWORD, "oidc": f"{name}@example.com"}
    return fleet.client.call("PUT", f"/v1/accounts/{name}", rights)["name"]


def type_in(console, name, password):
    console.page.get_by_label("Name").fill(name)
    console.page.get_by_label("Password").fill(password)
    console.page.keyboard.press("Enter")


def test_password_session_ends_and_returns_to_its_page(open_console, fleet, account):
    console = open_console(fleet.services)
    page, heading = console.page, console.page.get_by_role("heading", level=1)
    console.visit("firmware")
    type_in(console, account, "not the password")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    type_in(console, account, PASSWORD)
    expect(heading).to_have_text("Firmware")
    assert page.context.cookies() and page.evaluate("document.cookie") == ""

    rights = {"role": "viewer", "password": PASSWORD[::-1]}
    fleet.client.call("PUT", f"/v1/accounts/{account}", rights)
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    type_in(console, account, PASSWORD[::-1])
    expect(heading).to_have_text("Firmware")
    expect(console.button("Accept firmware")).to_have_count(0)

    console.button(account).click()
    page.get_by_role("menuitem", name="Sign out").click()
    expect(heading).to_have_text("Sign in to WATZ")
    assert not page.context.cookies()


def test_link_leaves_the_address_and_works_once(open_console, fleet):
    link = sign_in_link(fleet.client, fleet.services.url)
    first, second = open_console(fleet.services), open_console(fleet.services)
    first.page.goto(link)
    expect(first.page.get_by_role("heading", name="Overview")).to_be_visible()
    assert "#" not in first.page.url
    second.page.goto(link)
    expect(second.page.get_by_role("alert")).to_contain_text("used already")


@pytest.mark.parametrize("is_forged", [False, True])
def test_provider_signs_in_only_the_tab_that_asked(
    open_console, fleet, provider, account, is_forged
):
    def authorize(route):
        asked = dict(parse_qsl(urlsplit(route.request.url).query))
        code = provider.authorize(asked, f"{account}@example.com")
        answer = urlencode({"code": code, "state": "another" if is_forged else asked["state"]})
        route.fulfill(status=302, headers={"Location": f"{asked['redirect_uri']}?{answer}"})

    console = open_console(fleet.services)
    console.page.route(f"{provider.issuer}/authorize?*", authorize)
    console.visit("firmware")
    console.button("Use single sign-on").click()
    if is_forged:
        expect(console.page.get_by_role("alert")).to_contain_text("not begun in this tab")
        assert not console.page.context.cookies()
    else:
        expect(console.button(account)).to_be_visible()
        expect(console.page).to_have_url(f"{console.url}/console/firmware")


def test_page_on_another_port_cannot_act_with_the_session(console, fleet, provider):
    board, other = fleet.board(), console.page.context.new_page()
    target = f"{console.url}/v1/devices/{board.id}/revoke"
    form = f"<form method=post action='{target}'><button>Win</button></form>"
    other.route(
        f"{provider.issuer}/", lambda route: route.fulfill(content_type="text/html", body=form)
    )
    other.goto(f"{provider.issuer}/")
    with other.expect_response(target) as answer:
        other.get_by_role("button").click()
    assert answer.value.status == 403 and fleet.status(board) == "offline"


def test_lost_connection_is_shown_and_mends_itself(console, fleet):
    console.visit("firmware")
    banner = console.page.get_by_text("The connection to the verifier is lost")
    console.page.context.set_offline(True)
    expect(banner).to_be_visible()
    expect(console.region("Reference values")).to_contain_text("test-board")
    console.page.get_by_role("link", name="Tokens").click()
    expect(console.page.get_by_text("This could not be loaded")).to_be_visible()
    assert console.findings("lost-connection") == []
    console.page.context.set_offline(False)
    expect(banner).to_be_hidden()
    expect(console.row("first token")).to_be_visible()


def test_empty_fleet_shows_the_first_steps(open_console, private_fleet):
    console = open_console(private_fleet.services).sign_in(private_fleet.client)
    expect(console.region("First steps")).to_contain_text("Start a board")
    assert console.findings("first-steps") == []
    private_fleet.board()
    expect(console.region("Boards by status")).to_be_visible()
