"""Serves the built console under /console/. The files are public; the data is behind the API."""

import functools
import gzip
import re
import secrets
from pathlib import Path

from fastapi import Response
from fastapi.responses import HTMLResponse, RedirectResponse

from watz_sdk.paths import BUILD_ROOT
from watz_verifier.calls import Incoming
from watz_verifier.problems import NotFound, Unavailable

BASE = "/console/"

_FOLDER = BUILD_ROOT / "console"
_MEDIA_TYPES = {
    "js": "text/javascript",
    "css": "text/css",
    "svg": "image/svg+xml",
    "woff2": "font/woff2",
}
_ASSET = re.compile(rf"{BASE}(assets/[\w-]{{1,100}}\.({'|'.join(_MEDIA_TYPES)}))", re.ASCII)
# The nonce admits the style elements that the component library makes; no script has it.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; "
    "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def is_console(method: str, path: str) -> bool:
    return method in ("GET", "HEAD") and (path in ("/", BASE[:-1]) or path.startswith(BASE))


async def serve_console(call: Incoming) -> Response:
    path = call.request.scope["path"]
    if not path.startswith(BASE):
        return RedirectResponse(BASE)
    if not path.startswith(f"{BASE}assets/"):
        return _page(has_oidc=call.context.settings.oidc is not None)
    if not (asset := _ASSET.fullmatch(path)) or not (file := _FOLDER / asset[1]).is_file():
        raise NotFound("The console has no such file. Load the page again.")
    # A name holds the hash of its content.
    headers = _HEADERS | {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in call.request.headers.get("accept-encoding", ""):
        return Response(file.read_bytes(), headers=headers, media_type=_MEDIA_TYPES[asset[2]])
    headers["Content-Encoding"] = "gzip"
    return Response(_compressed(file), headers=headers, media_type=_MEDIA_TYPES[asset[2]])


def _page(*, has_oidc: bool) -> Response:
    """Every page is the same document, which finds its place from the address."""
    try:
        document = (_FOLDER / "index.html").read_text(encoding="utf-8")
    except FileNotFoundError:
        raise Unavailable("The console is not built. Run `make setup`.") from None
    nonce = secrets.token_urlsafe(18)
    document = document.replace("{nonce}", nonce).replace("{oidc}", "yes" if has_oidc else "no")
    policy = {"Content-Security-Policy": _POLICY.format(nonce=nonce), "Cache-Control": "no-store"}
    return HTMLResponse(document, headers=_HEADERS | policy)


@functools.lru_cache(128)
def _compressed(file: Path) -> bytes:
    return gzip.compress(file.read_bytes(), 6)
