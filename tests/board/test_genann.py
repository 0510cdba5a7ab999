"""The Genann example's two apps, on an emulated board."""

import ctypes
import io
import json
import re
import shutil
import socket
import subprocess
from dataclasses import replace
from functools import cache

import pytest

from watz_provisioning.dev_fleet import wait_for
from watz_sdk.build import build_project
from watz_sdk.paths import SOURCE_ROOT, built

from .harness import Bench, approve

EXAMPLE = SOURCE_ROOT / "examples/genann"
IRIS = built("src/genann/example/iris.data").read_bytes()
MODEL = built("examples/genann/model.txt").read_bytes()
SETOSA, VIRGINICA = [5.1, 3.5, 1.4, 0.2], [7.7, 3.0, 6.1, 2.3]
TAKEN = r"Model {}, from the {}: \d+ of 30 samples classified correctly inside the TEE\n"


@pytest.fixture(scope="module")
def apps(tmp_path_factory):
    output = tmp_path_factory.mktemp("genann") / "app.wasm"
    return cache(lambda folder: build_project(folder, output).read_bytes())


def trained(data, *options):
    command = [built("examples/genann/train"), *options]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def weights_in(network):
    return [float(word) for word in network.split()[4:]]


def logs_of(client, app):
    return "".join(entry["text"] for entry in client.logs(app))


def line_of(reading):
    return ",".join(map(str, reading)).encode() + b"\n"


@pytest.fixture(scope="module")
def online(fleet, client, small_firmware):
    """A board whose agent runs."""
    board = fleet.board("genann")
    board.power_on(small_firmware.chain, fleet.site())
    bench = Bench(board, fleet.keys)
    client.endorse(bench.public_key)
    yield bench
    board.power_off()


def test_train_publishes_its_network_and_logs_none_of_it(client, online, apps, app, new_reader):
    reader = new_reader(app)
    client.set_secret(app, "default", io.BytesIO(IRIS))
    client.push(apps(EXAMPLE / "train"), app, online.id)
    assert weights_in(reader.readings(1)[0]) == pytest.approx(weights_in(trained(IRIS)), abs=1e-12)
    wait_for("its log", lambda: logs_of(client, app).endswith("right.\n"))
    assert re.fullmatch(r"Trained a 4-4-3 network, [^.]*\.\n", logs_of(client, app))


def test_infer_classifies_switches_models_and_restarts_without_its_verifier(
    fleet, client, online, small_firmware, apps, app, new_reader
):
    board, device, reader = online.board, online.id, new_reader(app)

    def store(model):
        client.set_secret(app, "default", io.BytesIO(model))

    def expect(pattern):
        wait_for(pattern, lambda: re.search(pattern, logs_of(client, app)))

    def classify(reading):
        board.feed(line_of(reading), timeout=180)
        return json.loads(reader.readings(1)[0])

    store(MODEL)
    client.push(apps(EXAMPLE), app, device, ["--check-every=1"])
    expect(TAKEN.format(1, "verifier"))
    assert classify(SETOSA) == {"model": 1, "reading": SETOSA, "class": "Iris-setosa"}

    store(MODEL.rpartition(b" ")[0])
    expect("Model 2 is refused: it has too few weights.* Model 1 stays in use")
    store(trained(b"1,2,low\n3,4,high\n"))
    expect("Model 3 is refused: it does not map 4 measurements.* Model 1 stays in use")
    assert classify(VIRGINICA) == {"model": 1, "reading": VIRGINICA, "class": "Iris-virginica"}

    store(trained(IRIS, "--hidden=9", "--epochs=500"))
    expect(TAKEN.format(4, "verifier"))
    assert classify(SETOSA)["model"] == 4
    assert len({entry["run"] for entry in client.logs(app)}) == 1
    assert logs_of(client, app).count("refused") == 2 and "Iris" not in logs_of(client, app)
    wait_for("the launch", lambda: client.device(device)["apps"][app]["phase"] == "running")

    # This leaves the board off, so no test that needs it comes later.
    board.power_off()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        site = replace(fleet.site(), verifier_port=deaf.getsockname()[1])
        board.power_on(small_firmware.chain, site)
        board.wait_until_up()
        expect(TAKEN.format(4, "volume"))
        expect("No model from the verifier: unreachable")
        assert classify(VIRGINICA) == {"model": 4, "reading": VIRGINICA, "class": "Iris-virginica"}
        board.power_off()


def infer_once(bench, wasm, app, readings):
    command = bench.install(bench.documents(wasm, "--print", "--once", app=app))
    bench.board.put(f"/tmp/{app}.csv", readings)
    feed = f"cat /tmp/{app}.csv >/etc/watz/readings 2>&- &"
    result = bench.board.run("sh", "-c", f"{feed} {command}; status=$?; kill $! 2>&-; exit $status")
    return result.status, result.stdout.decode().splitlines(), result.stderr.decode().splitlines()


def test_infer_takes_your_own_model_and_skips_only_the_faulty_readings(
    client, small, apps, app, tmp_path
):
    samples = 'x;y;side\n0,1;0,9;"""öst"""\n0,9;0,1;west\n'.encode()
    project = shutil.copytree(EXAMPLE, tmp_path / "mine")
    (project / "samples.csv").write_bytes(samples)
    approve(client, apps(project), app)

    client.set_secret(app, "default", io.BytesIO(MODEL))
    refusal = "Model 1 is refused: it does not map 2 measurements to 2 classes."
    assert infer_once(small, apps(project), app, b"") == (1, [], [refusal])

    client.set_secret(app, "default", io.BytesIO(trained(samples, "--epochs=5000")))
    readings = b"\xef\xbb\xbfx;y\r\n0,2;0,8\r\n1;2;3\r\n" + b"7" * 40000 + b"\n1;nan\n\n1;0"
    status, (taken, *results), faults = infer_once(small, apps(project), app, readings)
    assert taken.startswith("Model 2, from the verifier: 2 of 2")
    assert list(map(json.loads, results)) == [
        {"model": 2, "reading": [0.2, 0.8], "class": '"öst"'},
        {"model": 2, "reading": [1, 0], "class": "west"},
    ]
    assert len({len(line.partition("class")[2].encode()) for line in results}) == 1
    assert (status, faults) == (
        1,
        [
            "Line 3 is skipped: it has 3 numbers, not 2.",
            "Line 4 is skipped: it is over the limit of 16 KiB.",
            "Line 5 is skipped: it has 1 numbers, not 2.",
        ],
    )


def test_looking_for_a_new_model_does_not_fetch_the_one_in_use(client, small, relay, apps, app):
    approve(client, apps(EXAMPLE), app)
    client.set_secret(app, "default", io.BytesIO(MODEL.ljust(200_000)))
    documents = small.documents(apps(EXAMPLE), app=app)
    assert re.fullmatch(TAKEN.format(1, "verifier"), relay.run(small, documents))
    assert sum(map(len, relay.seen[3])) > 200_000

    for messages in relay.seen.values():
        messages.clear()
    assert re.fullmatch(TAKEN.format(1, "volume"), relay.run(small, documents))
    assert len(relay.seen[3]) == 1
    assert sum(len(message) for seen in relay.seen.values() for message in seen) < 1500


@pytest.fixture(scope="module")
def native_genann(tmp_path_factory):
    library = tmp_path_factory.mktemp("native") / "genann.so"
    options = ["-O2", "-ffp-contract=off", "-shared", "-fPIC", "-o", library]
    subprocess.run(["gcc", *options, built("src/genann/genann.c"), "-lm"], check=True)
    return ctypes.CDLL(library)


class Network(ctypes.Structure):
    """The start of Genann's own."""

    _fields_ = (
        ("shape", ctypes.c_int * 4),
        ("activations", ctypes.c_void_p * 2),
        ("totals", ctypes.c_int * 2),
        ("weight", ctypes.POINTER(ctypes.c_double)),
    )


def weights_from(genann, data, seed, epochs):
    """The training of the example's README, with none of the example's code."""

    def draw():
        nonlocal seed
        seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
        return (seed >> 11) / 2**53

    rows = [line.split(b",") for line in data.split()]
    names = sorted({row[4] for row in rows})
    inputs = [(ctypes.c_double * 4)(*map(float, row[:4])) for row in rows]
    wanted = {name: (ctypes.c_double * 3)(*(name == other for other in names)) for name in names}
    genann.genann_init.restype = ctypes.POINTER(Network)
    network = genann.genann_init(4, 1, 4, 3)
    for index in range(35):
        network.contents.weight[index] = draw() - 0.5
    for _ in range(epochs * len(rows)):
        index = int(draw() * len(rows))
        genann.genann_train(network, inputs[index], wanted[rows[index][4]], ctypes.c_double(0.05))
    return network.contents.weight[:35]


@pytest.mark.parametrize(("size", "seed", "epochs"), [(100_000, 7, 10), (1_000_000, 8, 1)])
def test_training_in_the_tee_gives_native_genanns_weights(
    client, small, apps, app, native_genann, size, seed, epochs
):
    data, wasm = IRIS * -(-size // len(IRIS)), apps(EXAMPLE / "train")
    approve(client, wasm, app)
    client.set_secret(app, "default", io.BytesIO(data))
    result = small.run(wasm, "--print", f"--seed={seed}", f"--epochs={epochs}", app=app)
    assert result.stdout.startswith(b"4 1 4 3 "), result.stderr
    # Two C libraries' exp() can differ in the last bit.
    expected = weights_from(native_genann, data, seed, epochs)
    assert weights_in(result.stdout) == pytest.approx(expected, abs=1e-12)
