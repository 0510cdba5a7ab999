import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from watz_bench.browser import chromium
from watz_sdk.cli.console import sign_in_link
from watz_sdk.paths import SOURCE_ROOT

from ..simulated_board import PATIENCE

AXE = SOURCE_ROOT / "fleet-console/node_modules/axe-core/axe.min.js"
FINDINGS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(found => ["serious", "critical"].includes(found.impact))
    .flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html} ${node.failureSummary}`))"""

expect.set_options(timeout=1000 * PATIENCE)


class Console:
    """One browser tab. It notes each script error, breach of the policy, and call elsewhere."""

    def __init__(self, context, url):
        context.set_default_timeout(1000 * PATIENCE)
        self.page, self.url, self.faults = context.new_page(), url, []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._note_breach)
        self.page.on("request", self._note_stray)
        self.dialog = self.page.get_by_role("dialog")

    def _note_breach(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def _note_stray(self, request):
        if not (request.url.startswith(self.url) or request.is_navigation_request()):
            self.faults.append(request.url)

    def sign_in(self, client):
        self.page.goto(sign_in_link(client, self.url))
        expect(self.page.get_by_role("heading", name="Overview")).to_be_visible()
        return self

    def visit(self, path):
        """Once the console is loaded, it moves as its own links do, which is quicker."""
        address = f"{self.url}/console/{path}"
        if self.page.url.startswith(self.url):
            self.page.evaluate("address => history.pushState(null, '', address)", address)
        else:
            self.page.goto(address)
        self.settle()

    def settle(self):
        expect(self.page.get_by_role("heading", level=1)).to_be_visible()
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def confirm(self, name):
        self.button(name, self.dialog).click()
        expect(self.dialog).to_be_hidden()

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    def keep_picture(self, name):
        if folder := os.environ.get("WATZ_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))

    def findings(self, name):
        """What axe finds serious."""
        self.keep_picture(name)
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text() + ";0")
        return [f"{name}: {finding}" for finding in self.page.evaluate(FINDINGS)]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_console(browser):
    consoles = []

    def make(services, width=1400, **options):
        options |= {"viewport": {"width": width, "height": 900}, "reduced_motion": "reduce"}
        context = browser.new_context(ignore_https_errors=True, **options)
        consoles.append(Console(context, services.url))
        return consoles[-1]

    yield make
    for console in consoles:
        console.page.context.close()
    assert [fault for console in consoles for fault in console.faults] == []


@pytest.fixture
def console(open_console, fleet):
    """An admin's, on the servers that the verifier's tests share."""
    return open_console(fleet.services).sign_in(fleet.client)
