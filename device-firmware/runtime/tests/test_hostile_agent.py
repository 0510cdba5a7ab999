"""The runtime, under the sanitizers, behind agent/tests/hostile_agent.c."""

import pytest

from .harness import REFUSED, program


@pytest.fixture
def survive(host, verifier, monkeypatch):
    addresses = host.address("tcp"), host.address("udp")
    host.allow(listen=addresses, connect=addresses, streams=("zeroes",))
    host.settings["stream *.zeroes"] = "/dev/zero"
    verifier.sizes["default"] = 70000

    def run(seed):
        monkeypatch.setenv("WATZ_LIES", str(seed))
        status, output, error = host.run(program("lied_to"), "survive", *addresses, app="app")
        # The volume's last write may be lied about too.
        assert status == 0 or (status == REFUSED and "could not be stored" in error), error
        word, failed, worked = output.split()
        assert word == "survived"
        return int(failed), int(worked)

    return run


def test_honest_agent_fails_few_calls(survive):
    failed, worked = survive(0)
    assert failed < worked / 10


@pytest.mark.parametrize("seed", range(1, 13))
def test_lies_give_errors_and_nothing_worse(host, survive, seed):
    host.device.program = "linux-tests/bin/hostile-watzctl"
    failed, worked = survive(seed)
    assert failed > 120 and worked > 120
