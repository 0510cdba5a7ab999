"""The console in Chromium with 100,000 boards, against the times that we promise."""

import statistics

from playwright.sync_api import Browser, Page, StorageState

from watz_bench.browser import chromium
from watz_bench.devices import factory_list
from watz_bench.row import Row
from watz_bench.simulator.fleet import servers
from watz_sdk.cli.console import sign_in_link

_SCREEN_MS, _SEARCH_MS = 1500, 300
_RUNS = 5
# A page, and what it shows only once its data is there.
_SCREENS = {"overview": ("", ".recharts-bar"), "devices": ("devices", "tr[aria-rowindex='2']")}
# What is typed, and the text that shows the right answer.
_SEARCHES = {
    "one-name": ("oslo-gate-0012346", "oslo-gate-0012346"),
    "an-eighth": ("turku", "turku-gate-0000004"),
    "every-name": ("gate", "bern-gate-0000000"),
    "digits": ("01234", "bern-gate-0012344"),
    "nothing": ("no such board", "No board matches"),
}
# Both run in the page, and end when the frame with the answer has been drawn.
_WATCH = """window.drawn = isShown => new Promise(done => {
    const look = () => isShown() ? setTimeout(() => done(performance.now()))
                                 : requestAnimationFrame(look);
    requestAnimationFrame(look);
});"""
_TIME_SEARCH = """([input, text]) => {
    const shows = () => document.querySelector(".device-scroller").textContent.includes(text);
    window.searched = new Promise(done => input.addEventListener("input", event =>
        drawn(shows).then(time => done(time - event.timeStamp)), {once: true}));
}"""


def measure(boards: int = 100_000) -> list[Row]:
    with servers() as services, services.client() as client, chromium() as browser:
        client.send("POST", "/v1/device-file", factory_list(services.home / "boards.csv", boards))
        page = browser.new_context(ignore_https_errors=True).new_page()
        page.goto(sign_in_link(client, services.url))
        page.get_by_role("heading", name="Overview").wait_for()
        session, base = page.context.storage_state(), f"{services.url}/console/"
        page.context.close()
        screens = {
            name: statistics.median(
                _first_screen(browser, session, base + path, selector) for _ in range(_RUNS)
            )
            for name, (path, selector) in _SCREENS.items()
        }
        page = _new_page(browser, session)
        searches = {
            name: statistics.median(_search(page, base, *search) for _ in range(_RUNS))
            for name, search in _SEARCHES.items()
        }
    return [
        Row("console", "ms", max(screens.values()), _SCREEN_MS, "the first screen's limit"),
        *(Row(f"console/{name}", "ms", ms, _SCREEN_MS, "the same") for name, ms in screens.items()),
        Row("console/search", "ms", max(searches.values()), _SEARCH_MS, "a search's limit"),
        *(
            Row(f"console/search-{n}", "ms", ms, _SEARCH_MS, "the same")
            for n, ms in searches.items()
        ),
    ]


def _new_page(browser: Browser, session: StorageState) -> Page:
    """It has nothing in its cache."""
    page = browser.new_context(ignore_https_errors=True, storage_state=session).new_page()
    page.add_init_script(_WATCH)
    return page


def _first_screen(browser: Browser, session: StorageState, url: str, selector: str) -> float:
    page = _new_page(browser, session)
    page.goto(url, wait_until="commit")
    milliseconds = page.evaluate("part => drawn(() => document.querySelector(part))", selector)
    page.context.close()
    return float(milliseconds)


def _search(page: Page, base: str, typed: str, shown: str) -> float:
    """It starts from another search's results, on a fresh page that remembers no answer."""
    page.goto(f"{base}devices?search=lyon-gate-009")
    page.get_by_role("link", name="lyon-gate-0090001").wait_for()
    field = page.get_by_label("Search")
    page.evaluate(_TIME_SEARCH, [field.element_handle(), shown])
    field.fill(typed)
    return float(page.evaluate("searched"))
