"""The operator's side of the verifier's API."""

import codecs
import contextlib
import ipaddress
import itertools
import json
import re
import ssl
import time
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Self

import httpx

from watz_sdk.errors import WatzError
from watz_sdk.fleets import Fleet, chosen_fleet
from watz_sdk.formats.channel import SECRET_LIMIT
from watz_sdk.formats.fields import MIB, check_name, within_limit
from watz_sdk.terminal import printable
from watz_sdk.wasm import SIZE_LIMIT

Json = dict[str, Any]

_PAGE = 1000
_POLL_SECONDS = 0.2
_PLAIN = "[0-9A-Za-z_-]{1,200}"
_MOST_PAUSES = 5
# The verifier limits its compiler, and answers an import only once it is done.
_PATIENT = httpx.Timeout(600, connect=10, read=None)


class Unreachable(WatzError):
    """The verifier gave no answer; it may give one later."""


class Client:
    """`call`, `pages`, `send` and `receive` reach any route; the rest are the common ones."""

    def __init__(self, url: str, token: str | None, authority_file: Path | None = None) -> None:
        if token is not None and not re.fullmatch("[!-~]+", token):
            raise WatzError("WATZ_TOKEN is not a token. Make one with `watz token create`.")
        address = _https_url(url)
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            verify=_tls_context(authority_file),
            timeout=httpx.Timeout(120, connect=10),
            trust_env=not _is_loopback(address.host),  # a proxy can't reach this machine's loopback
        )

    @classmethod
    def from_environment(cls, *, signed_in: bool = True) -> Self:
        return cls.of(chosen_fleet(signed_in=signed_in))

    @classmethod
    def of(cls, fleet: Fleet) -> Self:
        return cls(fleet.url, fleet.token, Path(fleet.authority) if fleet.authority else None)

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

    def devices(self, **filters: Any) -> list[Json]:
        """Filters are `search`, `status`, `group` and `label`, a list of KEY=VALUE."""
        return list(self.pages("/v1/devices", "after", filters))

    def device_path(self, device: str) -> str:
        """A name can hold any text, which a path cannot, so such a board is looked up first."""
        if not re.fullmatch(_PLAIN, device):
            if not (named := self.devices(name=device)):
                raise WatzError(f"No board matches {device!r}. `watz device list` shows them.")
            device = named[0]["id"]
        return f"/v1/devices/{device}"

    def device(self, device: str) -> Json:
        """`device` is an id, the start of one, a name or a public key."""
        return self._one("GET", self.device_path(device))

    def endorse(
        self, public_key_or_id: str | bytes, name: str | None = None, group: str | None = None
    ) -> Json:
        device = public_key_or_id.hex() if isinstance(public_key_or_id, bytes) else public_key_or_id
        body = {"device": device, "name": name, "group": group}
        return self._one("POST", "/v1/devices", body)

    def revoke(self, device: str) -> Json:
        return self._one("POST", f"{self.device_path(device)}/revoke")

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
        **plan: Any,
    ) -> Json:
        """Return the rollout. `arguments` replace the module's own; `environment` adds."""
        body = {
            "app": _name(app),
            "to": to,
            "arguments": None if arguments is None else list(arguments),
            "environment": dict(environment or {}),
            "plan": plan,
        }
        return self.start_rollout(body | {"release": self.upload(wasm)["id"]})

    def upload(self, wasm: bytes) -> Json:
        return self.send("POST", "/v1/releases", within_limit(wasm, SIZE_LIMIT, "The module"))

    def start_rollout(self, request: Json) -> Json:
        return self._one("POST", "/v1/rollouts", request)

    def rollout(self, rollout: int) -> Json:
        return self._one("GET", f"/v1/rollouts/{rollout}")

    def control_rollout(self, rollout: int, action: str, **options: Any) -> Json:
        """The action is `pause`, `resume`, `approve`, `cancel` or `rollback`."""
        return self._one("POST", f"/v1/rollouts/{rollout}/{_plain(action)}", options or None)

    def releases(self, app: str) -> list[Json]:
        return list(self.pages(f"/v1/apps/{_name(app)}/releases", "after"))

    def retire_release(self, app: str, release: str) -> None:
        self.call("POST", f"/v1/apps/{_name(app)}/releases/{_plain(release)}/retire")

    def approve_release(self, app: str, release: str) -> None:
        self.call("POST", f"/v1/apps/{_name(app)}/releases/{_plain(release)}/approve")

    def secrets(self, app: str) -> list[Json]:
        return self._many(f"/v1/secrets/{_name(app)}")

    def set_secret(
        self, app: str, name: str, file: Path | IO[bytes], groups: Sequence[str] = ()
    ) -> Json:
        """Add a version. No `groups` keeps the grant as it is; ["all"] is every board."""
        path = f"/v1/secrets/{_name(app)}/{_name(name)}"
        if isinstance(file, Path) and file.stat().st_size > SECRET_LIMIT:
            raise WatzError(f"{file} is over the limit of 256 MiB for a secret.")
        return self.send("PUT", path, file, group=list(groups))

    def readers(self, app: str) -> list[Json]:
        return self._many(f"/v1/apps/{_name(app)}/readers")

    def add_reader(self, app: str, certificate_request: bytes) -> Json:
        body = {"request": b64encode(certificate_request).decode()}
        return self._one("POST", f"/v1/apps/{_name(app)}/readers", body)

    def remove_reader(self, app: str, reader: str) -> None:
        self.call("DELETE", f"/v1/apps/{_name(app)}/readers/{_name(reader)}")

    def reset_volume(self, app: str, device: str) -> Json:
        device_id = self.device(device)["id"]
        return self._one("POST", f"/v1/apps/{_name(app)}/volumes/{device_id}/reset")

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
        self,
        device: str | None = None,
        app: str | None = None,
        limit: int | None = None,
        *,
        refused: bool = False,
    ) -> list[Json]:
        """The latest `limit` entries, or all of them, oldest first."""
        filters = {"device": device, "app": app and _name(app), "refused": refused}
        return self.latest("/v1/attestations", limit, filters)

    def latest(self, path: str, limit: int | None, filters: Json | None = None) -> list[Json]:
        """The newest entries of a log, oldest first."""
        entries = self.pages(path, "before", filters, size=min(limit or _PAGE, _PAGE))
        return list(itertools.islice(entries, limit))[::-1]

    def pages(
        self,
        path: str,
        cursor: str,
        filters: Json | None = None,
        key: str = "id",
        size: int = _PAGE,
    ) -> Iterator[Json]:
        query = dict(filters or {})
        while True:
            page = self.call("GET", path, **query, limit=size)
            yield from page
            if len(page) < size:
                return
            query[cursor] = page[-1][key]

    def call(self, method: str, path: str, body: Json | None = None, /, **query: Any) -> Any:
        """Send JSON and return JSON. If the verifier asks for a short pause, take it."""
        options: Json = {"params": _query(query)}
        if method == "POST" and path.startswith("/v1/rollout"):  # it may rewrite a million boards
            options["timeout"] = _PATIENT
        if body is not None:
            options |= {
                "content": json.dumps(body),
                "headers": {"Content-Type": "application/json"},
            }
        for pauses in itertools.count():
            with self._response(method, path, **options) as response:
                if response.headers.get("Retry-After") != "1" or pauses == _MOST_PAUSES:
                    return self._json(response)
            time.sleep(1)

    def send(self, method: str, path: str, file: Path | IO[bytes] | bytes, /, **query: Any) -> Json:
        with contextlib.ExitStack() as stack:
            source = stack.enter_context(file.open("rb")) if isinstance(file, Path) else file
            content = source if isinstance(source, bytes) else iter(lambda: source.read(MIB), b"")
            options = {"content": content, "params": _query(query), "timeout": _PATIENT}
            return dict(self._json(stack.enter_context(self._response(method, path, **options))))

    def receive(self, path: str, target: IO[bytes], /, **query: Any) -> None:
        with self._response("GET", path, params=_query(query)) as response:
            if not response.is_success:
                self._json(response)
            target.writelines(response.iter_bytes())

    def _log_entries(self, app: str, device: str | None, after: int) -> Iterator[Json]:
        return self.pages(
            f"/v1/apps/{_name(app)}/logs", "after", {"device": device, "after": after}
        )

    def _many(self, path: str) -> list[Json]:
        return list(self.call("GET", path))

    def _one(self, method: str, path: str, body: Json | None = None) -> Json:
        return dict(self.call(method, path, body))

    @contextlib.contextmanager
    def _response(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        url = self._http.base_url
        try:
            with self._http.stream(method, path, **options) as response:
                yield response
        except httpx.InvalidURL as error:
            raise WatzError(f"An argument does not fit in a request: {error}.") from None
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise WatzError(
                    f"The certificate of {url} is not trusted. Set WATZ_CA to its authority's file."
                ) from None
            raise Unreachable(
                f"Could not reach the verifier at {url}: {str(error) or type(error).__name__}. "
                "Check that it runs, and WATZ_URL."
            ) from None

    def _json(self, response: httpx.Response) -> Any:
        response.read()
        failure = Unreachable if response.status_code in (502, 503, 504) else WatzError
        try:
            if response.is_success:
                return None if response.status_code == 204 else response.json()
            problem = response.json()
            lines = [str(problem["detail"])]
            lines += [f"  line {row['line']}: {row['problem']}" for row in problem.get("rows", ())]
            raise failure("\n".join(map(printable, lines)))
        except (ValueError, KeyError, TypeError):
            raise failure(
                f"{self._http.base_url} answered with status {response.status_code}, but not as a "
                "verifier does. Check WATZ_URL, and the verifier's log."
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


def _plain(word: str) -> str:
    if not re.fullmatch(_PLAIN, word):
        raise WatzError(f"{word[:80]!r} is not an id.")
    return word


def _query(values: Mapping[str, Any]) -> Json:
    try:
        json.dumps(values, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise WatzError("An argument is not valid text. Check the terminal's encoding.") from None
    return {name: value for name, value in values.items() if value is not None}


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
