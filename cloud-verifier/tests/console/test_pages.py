"""Every page and dialog, with a fleet that fills them."""

import os

import pytest
from playwright.sync_api import expect

from watz_provisioning.services import Services

from ..fleet import NO_RATE_LIMITS, Fleet
from .showroom import Showroom

DIALOGS = {
    "devices": ["Groups"],
    "device": ["Edit", "Revoke", "Details"],
    "refused-device": ["Accept this firmware"],
    "endorsement": ["Import a factory list", "Endorse"],
    "apps": ["Upload a release"],
    "releases": ["Details", "Retire", "Raise the minimum version"],
    "secrets": ["Rotate", "Grant", "Lease", "See the boards"],
    "halted-rollout": ["Resume", "Roll back"],
    "users": ["Add a user"],
    "tokens": ["Create a token"],
    "webhooks": ["Add a webhook", "Deliveries"],
}


@pytest.fixture(scope="module", autouse=True)
def showroom(tmp_path_factory):
    home = tmp_path_factory.mktemp("showroom")
    services = Services(home, development=False, variables=NO_RATE_LIMITS)
    services.start()
    try:
        fleet = Fleet(services, home)
        yield Showroom(fleet, 120 if "WATZ_SCREENSHOTS" in os.environ else 24)
        fleet.close()
    finally:
        services.stop()


@pytest.fixture
def enter(open_console, showroom):
    def enter(client=showroom.client, **options):
        return open_console(showroom.fleet.services, **options).sign_in(client)

    return enter


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(open_console, showroom, theme):
    console = open_console(showroom.fleet.services, color_scheme=theme)
    console.visit("")
    findings = console.findings(f"sign-in-{theme}")
    console.sign_in(showroom.client)
    expect(console.page.locator("html")).to_have_attribute("data-mantine-color-scheme", theme)
    for name, path in showroom.pages().items():
        console.visit(path)
        expect(console.page.get_by_text("could not be")).to_have_count(0)
        findings += console.findings(f"{name}-{theme}")
        for button in DIALOGS.get(name, []) * (theme == "light"):
            console.button(button).first.click()
            expect(console.dialog).to_be_visible()
            expect(console.dialog.get_by_text("Counting")).to_have_count(0)
            expect(console.dialog.locator("[aria-busy=true]")).to_have_count(0)
            findings += console.findings(f"{name}-{button}")
            console.button("Close").click()
    assert findings == []
    console.page.get_by_role("heading", level=1).evaluate("title => title.style.opacity = 0.1")
    assert "color-contrast" in console.findings("spoilt")[0]


def test_every_page_fits_a_phone(enter, showroom):
    console = enter(width=375)
    for name, path in showroom.pages().items():
        console.visit(path)
        console.keep_picture(f"{name}-phone")
        assert console.page.evaluate("document.documentElement.scrollWidth") <= 375, name
    console.button("Menu").click()
    assert console.findings("menu-phone") == []
    console.page.get_by_role("link", name="Firmware").click()
    expect(console.page.get_by_role("heading", level=1)).to_have_text("Firmware")


def test_overview_sums_up_the_fleet(enter):
    console = enter()
    attention = console.region("Needs attention")
    for item in ("1 board refused", "has halted", "waits for approval", "4 boards to endorse"):
        expect(attention).to_contain_text(item)
    expect(console.region("Releases in the field")).to_contain_text("Version 2:")
    expect(console.region("Attestations over time").locator("svg.recharts-surface")).to_have_count(
        2
    )


def test_refusal_shows_expected_beside_observed_and_its_remedy(enter, showroom):
    console = enter()
    console.visit(showroom.pages()["refused-device"])
    expect(console.page.get_by_role("alert")).to_contain_text("measurements are not accepted")
    expect(console.page.get_by_role("group", name="Expected")).to_contain_text("Version4")
    expect(console.page.get_by_role("group", name="Observed")).to_contain_text("Version5")
    expect(console.region("Chain of trust")).to_contain_text("Firmware is broken")
    console.button("Accept this firmware").click()
    expect(console.dialog.get_by_label("Version")).to_have_value("5")


def test_failures_are_grouped_by_cause(enter, showroom):
    console = enter()
    console.visit(showroom.pages()["halted-rollout"])
    expect(console.region("Failures by cause")).to_contain_text("Trapped")
    expect(console.region("Failures by cause")).to_contain_text("in fft")


def test_retiring_firmware_says_how_many_boards_run_it(enter, showroom):
    running = [d for d in showroom.client.devices() if (d["platform"] or {}).get("version") == 3]
    console = enter()
    console.visit("firmware")
    console.button("Retire").first.click()
    expect(console.dialog).to_contain_text("Retire version 3")
    expect(console.dialog).to_contain_text(f"This touches {len(running)} boards.")


def test_role_sees_only_the_actions_that_it_has(enter, showroom):
    pages = showroom.pages()
    viewer = enter(showroom.fleet.acting_as("viewer"))
    for name in ("device", "endorsement", "releases", "secrets", "waiting-rollout", "firmware"):
        viewer.visit(pages[name])
        buttons = set(viewer.page.get_by_role("main").get_by_role("button").all_inner_texts())
        assert buttons <= {"", "Details", "See the boards", "Previous", "Next"}, name
    expect(viewer.page.get_by_role("navigation")).not_to_contain_text("Audit log")
    viewer.visit("users")
    expect(viewer.page.get_by_role("main")).to_contain_text("takes the role admin")

    developer = enter(showroom.fleet.acting_as("developer", "door-counter"))
    developer.visit("apps/door-counter")
    expect(developer.button("Retire")).to_be_visible()
    expect(developer.button("Approve")).to_have_count(0)
    developer.visit("apps")
    expect(developer.page.get_by_role("main")).not_to_contain_text("defect-detector")
