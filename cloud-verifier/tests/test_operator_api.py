import json
import re

import pytest

from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import new_key, point_of
from watz_verifier.api import ROUTES

from .fleet import module, unique


@pytest.fixture
def http(fleet):
    return fleet.http(fleet.services.token)


@pytest.fixture
def operator_routes():
    return [(route.method.lower(), route.path) for route in ROUTES if route.path != "/v1/sign-out"]


def test_bad_input_on_any_route_is_never_a_server_error(http, operator_routes):
    fields = ["device", "name", "group", "app", "to", "release", "board", "version", "arguments"]
    values = ["\0", "\ud800", "x" * 5000, -1, 2**64, None, [], {"": "\0"}, "0" * 64]
    bodies = [b"", b"{", b"\xff", b"[" * 100_000, b'"' + b"x" * 300_000 + b'"']
    bodies += [json.dumps(dict.fromkeys(fields, value)).encode() for value in values]
    bodies += [json.dumps({"device": value}).encode() for value in values]
    headers = {"Content-Type": "application/json"}
    for method, path in operator_routes:
        for word in ("%00", "%FF", "%ED%A0%80", "-1", "9" * 30, "a%0A"):
            query = "&".join(f"{n}={word}" for n in ("after", "before", "device", "app", "group"))
            answer = http.request(method, f"{re.sub('{.*?}', word, path)}?{query}")
            assert answer.status_code < 500, (method, path, word)
        if method == "post" and not re.search("{|challenge|links", path):
            for body in bodies:
                answer = http.post(path, content=body, headers=headers)
                assert answer.is_client_error and answer.json()["detail"], (path, body[:80])


def test_oversized_bodies_are_refused_with_the_limit(http):
    for path, size, limit in [
        ("devices", 257 << 10, "256 KiB"),
        ("releases", (64 << 20) + 1, "64"),
    ]:
        answer = http.post(f"/v1/{path}", content=bytes(size))
        assert answer.status_code == 413 and limit in answer.json()["detail"]


@pytest.mark.parametrize(
    ("wasm", "options", "message"),
    [
        (b"\0aot" + bytes(60), {}, "AOT"),
        (b"", {}, "not a WebAssembly module"),
        (module().replace(b"\x02\0\x0b", b"\x02\0\xff"), {}, "."),
        (module(), {"arguments": ["a\0"]}, "NUL"),
        (module(), {"arguments": ["\udcff"]}, "unicode"),
        (module(), {"arguments": ["a"] * 257}, "256 arguments"),
        (module(), {"arguments": ["a" * 20000] * 2}, "limit of 32 KiB"),
        (module(), {"environment": {"A=B": "c"}}, "name"),
    ],
    ids=["aot", "empty", "bad-code", "nul", "not-unicode", "many", "long", "variable"],
)
def test_bad_push_is_refused_and_approves_nothing(fleet, app, wasm, options, message):
    with pytest.raises(WatzError, match=message) as failure:
        fleet.client.push(wasm, app, fleet.board().id, **options)
    assert "not as a verifier does" not in str(failure.value)
    assert fleet.client.releases(app) == []


def test_push_needs_one_endorsed_target(fleet, app):
    both, revoked = unique("both"), fleet.board()
    fleet.board(name=both, group=both)
    fleet.client.revoke(revoked.id)
    for target, message in [("typo", "No group"), (both, "both a group"), (revoked.id, "revoked")]:
        with pytest.raises(WatzError, match=message):
            fleet.client.push(module(), app, target)


def test_bad_endorsement_is_refused(fleet):
    taken, key, revoked = unique("name"), point_of(new_key()), fleet.board()
    fleet.board(name=taken)
    fleet.client.revoke(revoked.id)
    for device, labels, message in [
        (b"\x04" + bytes(64), {}, "not a point"),
        (key[:33], {}, "130 hex digits"),
        ("0" * 32, {}, "No board"),
        (key, {"name": taken}, "Another board"),
        (key, {"name": "a\x1b"}, "control character"),
        (key, {"group": "all"}, "mistaken"),
        (revoked.point, {}, "revoked"),
    ]:
        with pytest.raises(WatzError, match=message):
            fleet.client.endorse(device, **labels)
    assert key.hex() not in [device["public_key"] for device in fleet.client.devices()]
