"""Updates on an emulated board, which sits behind a factory's proxy and has much bad luck."""

import contextlib
import dataclasses
import itertools
import random
import time

import pytest

from watz_provisioning.dev_fleet import DevFleet, wait_for
from watz_provisioning.emulator.board import HOST_ADDRESS
from watz_provisioning.services import Services
from watz_sdk.build import build_project
from watz_sdk.codes import Code

from .factory_network import BROKER, PASSWORD, VERIFIER, FactoryNetwork
from .harness import PROGRAMS

APP, PORT, BALLAST = "announce", 7100, 600_000


class Factory:
    def __init__(self, fleet, client, network):
        self.fleet, self.client, self.network = fleet, client, network
        self.board, self.numbers = fleet.board("board"), itertools.count(1)
        site = dataclasses.replace(fleet.site(), settings=network.board_settings())
        self.image = fleet.accepted_firmware("small").chain, site
        self.power_on()
        self.id, key = self.board.identify()
        client.endorse(key)
        self.update()

    def power_on(self):
        self.board.power_on(*self.image)
        self.board.wait_until_up()

    def push(self, *, traps=False, seed=0):
        """Returns the new release's number. Those with one `seed` differ little."""
        number = next(self.numbers)
        (folder := self.fleet.home / f"release-{number}").mkdir()
        ballast = random.Random(seed).randbytes(BALLAST // 2).hex()
        (folder / "ballast.h").write_text(f'static const char ballast[] = "{ballast}";\n')
        (folder / "watz.toml").write_text(
            f'name = "{APP}"\nsources = ["{PROGRAMS / "announce.c"}"]\ninclude = ["."]\n'
            f'flags = ["-DRELEASE={number}", "-DTRAPS={int(traps)}"]\n'
            f'listen = ["tcp://127.0.0.1:{PORT}"]\nmemory = "2MiB"\n'
            f"[health]\nperiod = {100 if traps else 1}\n"
        )
        wasm = build_project(folder).read_bytes()
        self.release = self.client.push(wasm, APP, self.id, on_failure="halt")["release"]
        return number

    def report(self):
        """What the board last said of the newest release."""
        report = self.client.device(self.id)["apps"].get(APP, {})
        return report if report.get("release") == self.release else {}

    def expect(self, **fields):
        wait_for(f"a report with {fields}", lambda: fields.items() <= self.report().items())

    def running_release(self):
        def ask():
            return self.board.run("nc", "127.0.0.1", str(PORT)).stdout

        return int(wait_for("the app to answer", ask))

    def update(self):
        number = self.push()
        self.expect(phase="running")
        assert self.running_release() == number

    def shell(self, script):
        return self.board.output_of("sh", "-c", script)

    def restart_agent(self):
        seen = self.board.console.stat().st_size
        self.board.output_of("killall", "watzd")
        return lambda text: text.encode() in self.board.console.read_bytes()[seen:]


@pytest.fixture(scope="module")
def factory(tmp_path_factory):
    fleet = DevFleet(home := tmp_path_factory.mktemp("factory"))
    fleet.services = Services(home, HOST_ADDRESS, variables={"WATZ_BROKER_FOR_BOARDS": BROKER})
    with contextlib.ExitStack() as stack:
        stack.callback(fleet.down)
        fleet.services.start()
        network = FactoryNetwork(home / "squid", fleet.services, stack)
        yield Factory(fleet, stack.enter_context(fleet.services.client()), network)


def test_board_works_through_the_proxy_but_only_with_its_password_and_on_port_443(factory):
    def reconfigure(settings):
        factory.board.run("sh", "-c", "cat >> /etc/watz/watz.conf", stdin=settings.encode())
        return factory.restart_agent()

    def logged(*words):
        lines = factory.network.access_log.read_text().splitlines()
        return any(all(word in line for word in words) for line in lines)

    assert "launch" in {entry["purpose"] for entry in factory.client.attestations(factory.id)}
    said = reconfigure(factory.network.board_settings(password="wrong"))
    wait_for("the password to be refused", lambda: said("response 407"))
    other_port = f"verifier = https://localhost:{factory.fleet.services.port}\n"
    said = reconfigure(factory.network.board_settings() + other_port)
    wait_for("the broker", lambda: said("connected to"))
    factory.client.call("POST", f"/v1/devices/{factory.id}/attest")
    wait_for("the port to be refused", lambda: said("response 403"))
    said = reconfigure(factory.network.board_settings())
    wait_for("the attestation", lambda: said("watzd: enrolled"))

    for server in (VERIFIER, BROKER):
        wait_for(f"Squid to log {server}", lambda server=server: logged("TUNNEL/200", server))
    assert PASSWORD.encode() not in factory.board.console.read_bytes()


@pytest.mark.parametrize("year", [1970, 2099])
def test_board_with_a_wrong_clock_connects_and_takes_a_delta(factory, year):
    factory.shell(f"date -s {year}-01-02")
    said = factory.restart_agent()
    wait_for("the broker", lambda: said("connected to"))
    before = factory.network.bytes_passed
    factory.update()
    assert factory.network.bytes_passed - before < BALLAST / 10
    assert factory.shell("date +%Y") == f"{year}\n"


def test_update_waits_out_a_full_disk_while_the_old_release_runs(factory):
    old = factory.running_release()
    factory.shell("fallocate -l 4G /data/filler; cat /dev/zero > /data/rest; sync")
    new = factory.push()
    factory.expect(phase="fetching", code=Code.DISK_FULL)
    assert factory.running_release() == old
    factory.shell("rm /data/filler /data/rest")
    factory.expect(phase="running")
    assert factory.running_release() == new
    assert len(factory.shell("ls /data/watz/bundles").split()) == 1


# A cut follows each of these lines of watzd's, within the time that its next writes take.
STEPS = ("took desired state", "connected to", "announce: stopped", "on trial")


def test_twenty_power_cuts_each_leave_the_old_release_or_the_new(factory):
    dice, board, network = random.Random(5), factory.board, factory.network

    def cut_after(line, seen):
        def is_time():
            # The update may have got further than planned before the last cut.
            has_ended = factory.report().get("phase") in ("running", "rolled_back")
            return has_ended or line.encode() in board.console.read_bytes()[seen:]

        wait_for(f"the line {line!r}", is_time)
        time.sleep(dice.uniform(0, 0.1))
        board.cut_power()

    for seed, traps in enumerate([False, True, False, True], 1):
        old, seen = factory.running_release(), board.console.stat().st_size
        new = factory.push(traps=traps, seed=seed)
        for line in (*STEPS, "failed its trial" if traps else "confirmed launch"):
            cut_after(line, seen)
            network.is_up.clear()
            factory.power_on()
            assert factory.running_release() in ({old} if traps else {old, new}), line
            seen = 0
            network.is_up.set()

        # A good release that is cut off in three trials is given up too.
        wait_for("the end", lambda: factory.report().get("phase") in ("running", "rolled_back"))
        report = factory.report()
        if report["phase"] == "rolled_back" and "three trials" not in report["detail"]:
            assert traps and report["code"] == Code.TRAPPED
            assert f"release {new} is up" in report["output"]
        assert factory.running_release() == (new if report["phase"] == "running" else old)
