"""`watz demo`: the Genann story. Every line reports what the verifier or the board just did."""

import argparse
import asyncio
import base64
import io
import subprocess
import time

import aiomqtt
import jwt

from watz_provisioning.dev_fleet import DevFleet, temporary_fleet, wait_for
from watz_sdk.build import build_project
from watz_sdk.cli.outcomes import describe_outcome
from watz_sdk.cli.reader import write_reader
from watz_sdk.client import Client, Json
from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.paths import SOURCE_ROOT, built
from watz_sdk.terminal import printable

_APP = "genann"
_MODEL = "examples/genann/model.txt"
_PATIENCE_SECONDS = 180
_STEPS = 8


class _Narrator:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._step = 0

    def step(self, title: str) -> None:
        self._step += 1
        elapsed = time.monotonic() - self._started
        print(f"[{self._step}/{_STEPS}] {elapsed:5.1f} s  {title}", flush=True)

    def detail(self, text: str) -> None:
        print(f"{'':15}{printable(text)}", flush=True)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It uses a fleet of its own, with fresh keys, and leaves nothing behind."


def run(args: argparse.Namespace) -> int:
    say = _Narrator()
    with temporary_fleet() as fleet:
        say.step("Make fresh keys; start PostgreSQL, Mosquitto and the verifier")
        fleet.services.start()
        say.detail(f"The verifier is at {fleet.services.url}.")
        with fleet.services.client() as client:
            _boot(say, fleet)
            device = _see_refusal(say, client)
            _endorse(say, client, device)
            _push(say, fleet, client, device)
            _see_attestation(say, client, device)
            _see_results(say, fleet, client)
            conclusion = _change_model(say, client, device)
    print(conclusion)
    return 0


def _boot(say: _Narrator, fleet: DevFleet) -> None:
    say.step("Sign the firmware, and boot an emulated Cortex-A53 board with it")
    firmware = fleet.accepted_firmware("small")
    built_as = firmware.measurements
    say.detail(f"Accepted: OP-TEE {built_as.optee_hash[:12]}, WATZ TA {built_as.ta_hash[:12]}.")
    board = fleet.board("demo")
    board.power_on(firmware.chain, fleet.site())
    board.wait_until_up()
    say.detail("TF-A has verified OP-TEE and U-Boot, and Linux is up.")


def _see_refusal(say: _Narrator, client: Client) -> str:
    say.step("The board attests to enrol, but nobody has endorsed it")
    pending = wait_for("the board to ask to enrol", client.devices)[0]
    attempt = client.attestations(pending["id"])[0]
    _expect(attempt, Code.DEVICE_NOT_ENDORSED)
    say.detail(f"Board {pending['id']} is refused: {attempt['verdict']}.")
    return str(pending["id"])


def _endorse(say: _Narrator, client: Client, device: str) -> None:
    say.step("Endorse the board's key")
    client.endorse(device, name="demo")
    wait_for("the board to come online", lambda: client.device(device)["status"] == "online")
    say.detail("It has enrolled, and is on the broker with mutual TLS.")


def _push(say: _Narrator, fleet: DevFleet, client: Client, device: str) -> None:
    say.step("Store the model as a secret; build the Genann app and push it over MQTT")
    model = built(_MODEL)
    client.set_secret(_APP, "default", model)
    wasm = build_project(SOURCE_ROOT / "examples/genann", fleet.home / "genann.wasm").read_bytes()
    pushed = client.push(wasm, _APP, device, ["--check-every=1"])
    say.detail(f"The model has {model.stat().st_size} bytes, and stays with the verifier.")
    say.detail(f"The app has {len(wasm)} bytes, and the hash {pushed['wasm_hash'][:12]}.")


def _see_attestation(say: _Narrator, client: Client, device: str) -> None:
    say.step("The app starts in the TEE, attests, and asks for its model")
    line = _logged(client, device, "Model 1, ")
    _expect(client.attestations(device, _APP)[-1], Code.OK)
    say.detail("Key, firmware, secure boot and release are as expected: the model is released.")
    say.detail(line)


def _see_results(say: _Narrator, fleet: DevFleet, client: Client) -> None:
    say.step("Feed the board readings, and receive the signed results over MQTT")
    samples = built("examples/genann/iris-held-out.csv").read_bytes().splitlines()[::10]
    folder = fleet.home / "reader"
    topic = write_reader(client, _APP, folder)["topic"]
    key = jwt.PyJWK(client.call("GET", "/.well-known/jwks.json")["keys"][0])
    files = (str(folder / name) for name in ("broker.crt", "reader.crt", "reader.key"))
    tls = aiomqtt.TLSParameters(*files)  # type: ignore[arg-type]

    async def feed_and_read() -> None:
        port = fleet.services.broker_port
        async with aiomqtt.Client("127.0.0.1", port, tls_params=tls) as reader:
            await reader.subscribe(topic, qos=1)
            fleet.board("demo").feed(b"\n".join(row.rpartition(b",")[0] for row in samples))
            for _ in samples:
                token = (await anext(reader.messages)).payload
                result = base64.b64decode(jwt.decode(token, key, ["ES256"])["data"])
                say.detail(result.decode().rstrip())

    try:
        asyncio.run(asyncio.wait_for(feed_and_read(), _PATIENCE_SECONDS))
    except TimeoutError:
        raise WatzError(f"Waited {_PATIENCE_SECONDS} s for the app's results.") from None


def _change_model(say: _Narrator, client: Client, device: str) -> str:
    say.step("Store a damaged model, and then a new one; the app keeps running")
    client.set_secret(_APP, "default", io.BytesIO(built(_MODEL).read_bytes().rpartition(b" ")[0]))
    say.detail(_logged(client, device, "Model 2 "))
    retrained = subprocess.run(
        [built("examples/genann/train"), "--seed=2", "--epochs=2000"],
        input=built("examples/genann/iris-training.csv").read_bytes(),
        capture_output=True,
        check=True,
    )
    client.set_secret(_APP, "default", io.BytesIO(retrained.stdout))
    source, _, conclusion = _logged(client, device, "Model 3, ").partition(": ")
    say.detail(f"{source}, is in use. On the samples that training never saw:")
    return printable(conclusion)


def _logged(client: Client, device: str, start: str) -> str:
    def find() -> str | None:
        app = client.device(device)["apps"].get(_APP)
        if app and app["phase"] == "failed":
            raise WatzError(f"The app failed on the board: {describe_outcome(app)}.")
        *lines, _ = "".join(entry["text"] for entry in client.logs(_APP, device)).split("\n")
        return next((line for line in lines if line.startswith(start)), None)

    return wait_for("the app's output", find)


def _expect(attempt: Json, code: Code) -> None:
    if attempt["verdict"] != code.slug:
        raise WatzError(f"The verifier's verdict was {attempt['verdict']}, not {code.slug}.")
