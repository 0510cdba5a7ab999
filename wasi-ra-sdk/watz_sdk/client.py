"""The operator's side of the verifier's API."""

import codecs
import contextlib
import ipaddress
import json
import os
import re
import ssl
import time
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Self

import httpx

from watz_sdk.errors import WatzError
from watz_sdk.formats.channel import SECRET_LIMIT
from watz_sdk.formats.fields import MIB, check_name, within_limit
from watz_sdk.terminal import printable
from watz_sdk.wasm import SIZE_LIMIT

Json = dict[str, Any]

_PAGE = 1000
_POLL_SECONDS = 0.2
_SET_UP = 'For a local fleet, run `watz dev up` and `eval "$(watz dev env)"`.'


class Unreachable(WatzError):
    """The verifier gave no answer; it may give one later."""


class Client:
    def __init__(self, url: str, token: str, authority_file: Path | None = None) -> None:
        if not re.fullmatch("[!-~]+", token):
            raise WatzError(f"WATZ_TOKEN is not a token. {_SET_UP}")
        address = _https_url(url)
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"},
            verify=_tls_context(authority_file),
            timeout=httpx.Timeout(120, connect=10),
            trust_env=not _is_loopback(address.host),  # a proxy can't reach this machine's loopback
        )

    @classmethod
    def from_environment(cls) -> Self:
        for name in ("WATZ_URL", "WATZ_TOKEN"):
            if not os.environ.get(name):
                raise WatzError(f"{name} is not set. {_SET_UP}")
        authority = os.environ.get("WATZ_CA")
        url, token = os.environ["WATZ_URL"], os.environ["WATZ_TOKEN"].strip()
        return cls(url, token, Path(authority) if authority else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def is_ready(self) -> bool:
        try:
            return self._http.get("/ready", timeout=5).is_success
        except httpx.TransportError:
            return False

    def devices(self) -> list[Json]:
        return list(self._pages("/v1/devices", "after"))

    def device(self, device: str) -> Json:
        """`device` is an id, the start of one, a name or a public key."""
        return self._one("GET", f"/v1/devices/{_reference(device)}")

    def endorse(
        self, public_key_or_id: str | bytes, name: str | None = None, group: str | None = None
    ) -> Json:
        device = public_key_or_id.hex() if isinstance(public_key_or_id, bytes) else public_key_or_id
        body = {"device": _reference(device), "name": name, "group": group}
        return self._one("POST", "/v1/devices", body)

    def revoke(self, device: str) -> Json:
        return self._one("POST", f"/v1/devices/{_reference(device)}/revoke")

    def firmware(self) -> list[Json]:
        return self._many("/v1/firmware")

    def accept_firmware(
        self, board: str, version: int, optee_hash_hex: str, ta_hash_hex: str
    ) -> Json:
        build = _build(board, version, optee_hash_hex, ta_hash_hex)
        return self._one("POST", "/v1/firmware", build)

    def retire_firmware(
        self, board: str, version: int, optee_hash_hex: str, ta_hash_hex: str
    ) -> Json:
        build = _build(board, version, optee_hash_hex, ta_hash_hex)
        return self._one("POST", "/v1/firmware/retire", build)

    def push(
        self,
        wasm: bytes,
        app: str,
        to: str,
        arguments: Sequence[str] | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> Json:
        """Return the deployment. `arguments` replace the module's own; `environment` adds."""
        body = {
            "app": _name(app),
            "to": _reference(to),
            "arguments": None if arguments is None else list(arguments),
            "environment": dict(environment or {}),
        }
        within_limit(wasm, SIZE_LIMIT, "The module")
        compiling = httpx.Timeout(120, connect=10, read=None)  # the verifier limits its compiler
        release = self._one("POST", "/v1/releases", content=wasm, timeout=compiling)
        return self._one("POST", "/v1/deployments", body | {"release": release["id"]})

    def deployment(self, deployment: int) -> Json:
        return self._one("GET", f"/v1/deployments/{deployment}")

    def releases(self, app: str) -> list[Json]:
        return self._many(f"/v1/apps/{_name(app)}/releases")

    def retire_release(self, app: str, release: str) -> None:
        self._request("POST", f"/v1/apps/{_name(app)}/releases/{_reference(release)}/retire")

    def secrets(self, app: str) -> list[Json]:
        return self._many(f"/v1/secrets/{_name(app)}")

    def set_secret(
        self, app: str, name: str, file: Path | IO[bytes], groups: Sequence[str] = ()
    ) -> Json:
        """Add a version. No `groups` keeps the grant as it is; ["all"] is every board."""
        path = f"/v1/secrets/{_name(app)}/{_name(name)}"
        if isinstance(file, Path) and file.stat().st_size > SECRET_LIMIT:
            raise WatzError(f"{file} is over the limit of 256 MiB for a secret.")
        with file.open("rb") if isinstance(file, Path) else contextlib.nullcontext(file) as source:
            pieces = iter(lambda: source.read(MIB), b"")
            return self._one("PUT", path, content=pieces, params={"group": [*map(_name, groups)]})

    def logs(self, app: str, device: str | None = None) -> list[Json]:
        """All output so far, a run at a time and in the order written. Each entry has `text`."""
        runs: dict[tuple[str, str], list[Json]] = defaultdict(list)
        for entry in self._log_entries(app, device, after=0):
            runs[entry["device"], entry["run"]].append(entry)
        in_order = (sorted(run, key=lambda entry: entry["offset"]) for run in runs.values())
        return [entry for run in in_order for entry in _with_text(run)]

    def follow_logs(self, app: str, device: str | None = None) -> Iterator[Json]:
        """All output so far, and then more as it arrives, for ever."""

        def entries() -> Iterator[Json]:
            after, has_answered = 0, False
            while True:
                try:
                    for entry in self._log_entries(app, device, after):
                        after = entry["id"]
                        yield entry
                    has_answered = True
                except Unreachable:
                    if not has_answered:
                        raise
                time.sleep(_POLL_SECONDS)

        return _with_text(entries())

    def attestations(
        self, device: str | None = None, app: str | None = None, limit: int | None = None
    ) -> list[Json]:
        """The latest `limit` entries, or all of them, oldest first."""
        found = []
        filters = {"device": device and _reference(device), "app": app and _name(app)}
        for entry in self._pages("/v1/attestations", "before", min(limit or _PAGE, _PAGE), filters):
            found.append(entry)
            if len(found) == limit:
                break
        return found[::-1]

    def _log_entries(self, app: str, device: str | None, after: int) -> Iterator[Json]:
        filters = {"device": device and _reference(device), "after": after}
        return self._pages(f"/v1/apps/{_name(app)}/logs", "after", _PAGE, filters)

    def _pages(
        self, path: str, cursor: str, size: int = _PAGE, filters: Json | None = None
    ) -> Iterator[Json]:
        query = {name: value for name, value in (filters or {}).items() if value is not None}
        while True:
            page = self._many(path, params=query | {"limit": size})
            yield from page
            if len(page) < size:
                return
            query[cursor] = page[-1]["id"]

    def _many(self, path: str, **options: Any) -> list[Json]:
        return list(self._request("GET", path, **options))

    def _one(self, method: str, path: str, body: Json | None = None, **options: Any) -> Json:
        if body is not None:
            options |= {
                "content": json.dumps(body),
                "headers": {"Content-Type": "application/json"},
            }
        return dict(self._request(method, path, **options))

    def _request(self, method: str, path: str, **options: Any) -> Any:
        url = self._http.base_url
        try:
            response = self._http.request(method, path, **options)
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise WatzError(
                    f"The certificate of {url} is not trusted. Set WATZ_CA to its authority's file."
                ) from None
            raise Unreachable(
                f"Could not reach the verifier at {url}: {str(error) or type(error).__name__}. "
                "Check that it runs, and WATZ_URL."
            ) from None
        failure = Unreachable if response.status_code in (502, 503, 504) else WatzError
        try:
            if response.is_success:
                return None if response.status_code == 204 else response.json()
            raise failure(printable(str(response.json()["detail"])))
        except (ValueError, KeyError, TypeError):
            raise failure(
                f"{url} answered with status {response.status_code}, but not as a verifier does. "
                "Check WATZ_URL, and the verifier's log."
            ) from None


def _with_text(entries: Iterable[Json]) -> Iterator[Json]:
    # A character can be split between two messages.
    new_decoder = codecs.getincrementaldecoder("utf-8")
    decoders: dict[object, codecs.IncrementalDecoder] = defaultdict(lambda: new_decoder("replace"))
    for entry in entries:
        decoder = decoders[entry["device"], entry["run"], entry["stream"]]
        yield entry | {"text": decoder.decode(b64decode(entry["data"]))}


def _build(board: str, version: int, optee_hash: str, ta_hash: str) -> Json:
    return {"board": board, "version": version, "optee_hash": optee_hash, "ta_hash": ta_hash}


def _name(name: str) -> str:
    check_name(name)
    return name


def _reference(word: str) -> str:
    if not re.fullmatch("[0-9A-Za-z_-]{1,200}", word):
        raise WatzError(f"{word[:80]!r} is not an id, a name or a public key in hex.")
    return word


def _https_url(url: str) -> httpx.URL:
    with contextlib.suppress(httpx.InvalidURL, ValueError):
        address = httpx.URL(url)
        if address.scheme == "https" and address.host and (address.port or 0) < 65536:
            return address
    raise WatzError(f"WATZ_URL must look like https://HOST:PORT, not {url!r}.")


def _tls_context(authority_file: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=authority_file)
    except OSError as error:
        raise WatzError(
            f"Could not use {authority_file}: {error.strerror}. Set WATZ_CA to a PEM certificate."
        ) from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
