"""Chromium, for the console's benchmark and its tests."""

import contextlib
import shutil
from collections.abc import Iterator

from playwright.sync_api import Browser, sync_playwright

from watz_sdk.errors import WatzError

_LOOPBACK_ONLY = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    """While it is open, this thread cannot use `asyncio.run`."""
    if not (program := shutil.which("chromium")):
        raise WatzError("There is no `chromium` on the PATH. Run `make test-setup`.")
    with sync_playwright() as playwright:
        arguments = [*_LOOPBACK_ONLY, "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=program, args=arguments)
        with contextlib.closing(browser):
            yield browser
