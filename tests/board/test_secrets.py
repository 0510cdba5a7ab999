"""Secrets by name, streamed from the real verifier."""

import io

import pytest

from .harness import c_app, unique
from .runtime_apps import PROGRAMS, outcome, pattern

# More than all of the small board's secure memory.
BIG = 16 << 20


@pytest.fixture(scope="module")
def receive(small, client):
    wasm = c_app(str(PROGRAMS / "secrets"), memory="1MiB", secrets=("model", "key", "unset"))
    app = unique("app")
    client.push(wasm, app, small.id)
    for name, size in {"model": BIG, "key": 100, "unlisted": 1}.items():
        client.set_secret(app, name, io.BytesIO(pattern(size)))
    return lambda *arguments: outcome(small.run(wasm, "receive", *arguments, app=app))


def test_secret_passes_through_an_app_that_could_not_hold_it(receive):
    assert receive("model", 65536) == (0, f"ok 1 {BIG} {BIG}\n", "")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("key", "ok 1 100 100"),
        ("unset", "secret_not_granted 0 0 0"),
        ("unlisted", "not_in_manifest 0 0 0"),
    ],
)
def test_each_name_has_its_own_verdict(receive, name, line):
    assert receive(name, 7) == (0, f"{line}\n", "")
