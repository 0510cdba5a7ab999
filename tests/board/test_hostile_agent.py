"""The TA behind device-firmware/agent/tests/hostile_agent.c."""

import io

import pytest

from watz_sdk.paths import built

from .harness import REFUSED, c_app
from .runtime_apps import PROGRAMS, pattern, run_with_settings

ADDRESSES = ("tcp://127.0.0.1:8102", "udp://127.0.0.1:8102")


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_lies_give_errors_and_nothing_worse(small, client, app, seed):
    wasm = c_app(
        str(PROGRAMS / "lied_to"), listen=ADDRESSES, connect=ADDRESSES, streams=("zeroes",)
    )
    client.push(wasm, app, small.id)
    client.set_secret(app, "default", io.BytesIO(pattern(70000)))
    small.board.put("/bin/hostile-watzctl", built("linux/bin/hostile-watzctl").read_bytes())

    settings, agent = "stream *.zeroes = /dev/zero\n", f"WATZ_LIES={seed} hostile-watzctl"
    status, output, error = run_with_settings(
        small, settings, wasm, "survive", *ADDRESSES, agent=agent, app=app
    )
    # The volume's last write may be lied about too.
    assert status == 0 or (status == REFUSED and "could not be stored" in error), error
    word, failed, worked = output.split()
    assert word == "survived" and int(failed) > 120 and int(worked) > 120
