"""The app's own sources, built natively against a mock of WASI-RA."""

import re
import struct
import subprocess
from pathlib import Path

import pytest

from watz_sdk.build import build_project
from watz_sdk.codes import Code
from watz_sdk.compiler import compile_module
from watz_sdk.paths import SOURCE_ROOT, built
from watz_sdk.project import load_project

EXAMPLE = Path(__file__).parents[1]
HEADER_SIZE = 24


@pytest.fixture(scope="module")
def model() -> bytes:
    return built("examples/genann/model.bin").read_bytes()


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    project, program = load_project(EXAMPLE), tmp_path_factory.mktemp("genann") / "app"
    include = [f"-I{folder}" for folder in (*project.include, SOURCE_ROOT / "wasi-ra-sdk/include")]
    sources = [*project.sources, EXAMPLE / "tests/mock_wasi_ra.c"]
    checks = ["-fsanitize=undefined,bounds", "-fsanitize-trap=all"]
    subprocess.run(["clang-19", *checks, *include, *sources, "-lm", "-o", program], check=True)

    def run(secret: bytes, **variables: str) -> tuple[int, str, str]:
        result = subprocess.run([program], input=secret, env=variables, capture_output=True)
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    return run


def rows(part: str) -> set[int]:
    table = built(f"examples/genann/iris-{part}.inc").read_text()
    return {int(row) for row in re.findall(r"^\{(\d+),", table, re.MULTILINE)}


def test_held_out_samples_are_classified(app, model):
    status, output, errors = app(model)
    *lines, last = output.splitlines()
    correct = sum("but it is" not in line for line in lines)
    assert (status, errors) == (0, "")
    assert {int(line.split()[1].rstrip(":")) for line in lines} == rows("held-out")
    assert last == f"{correct} of 30 samples classified correctly inside the TEE"
    assert correct >= 27


def test_score_comes_from_the_model(app, model):
    blank = model[:HEADER_SIZE].ljust(len(model), b"\0")
    assert app(blank)[1].splitlines()[-1].startswith("10 of 30 ")


def test_training_never_sees_a_held_out_sample():
    assert not rows("training") & rows("held-out")
    assert rows("training") | rows("held-out") == set(range(1, 151))


def test_training_gives_the_same_model_every_time(model, tmp_path):
    subprocess.run([built("examples/genann/train"), tmp_path / "again.bin"], check=True)
    assert (tmp_path / "again.bin").read_bytes() == model


def test_app_compiles_and_holds_no_weight(model, tmp_path):
    wasm = build_project(EXAMPLE, tmp_path / "genann.wasm").read_bytes()
    aot = compile_module(wasm)
    weights = [model[at : at + 8] for at in range(HEADER_SIZE, len(model), 8)]
    assert len(set(weights)) == 35
    assert not any(weight in wasm or weight in aot for weight in weights)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        ("handshake", Code.FALSE_VERIFIER),
        ("collect", Code.TOO_MANY),
        ("send", Code.UNKNOWN_SESSION),
        ("receive", Code.DEVICE_NOT_ENDORSED),
    ],
)
def test_refusal_is_printed_and_fails_the_app(app, model, call, code):
    result = app(model, FAIL_AT=call, FAIL_WITH=str(code.value))
    assert result == (1, "", f"No model: {code.slug}: {code.meaning}\n")


def overwrite(at: int, layout: str, value: float):
    field = struct.pack(layout, value)
    return lambda model: model[:at] + field + model[at + len(field) :]


MALFORMED = {
    "empty": (lambda model: b"", "not a model file"),
    "cut header": (lambda model: model[:20], "not a model file"),
    "magic": (overwrite(0, "B", 0), "not a model file"),
    "inputs": (overwrite(8, "<I", 5), "4 measurements to 3 species"),
    "outputs": (overwrite(20, "<I", 2), "4 measurements to 3 species"),
    "no layer": (overwrite(12, "<I", 0), "hidden layers"),
    "huge layer": (overwrite(16, "<I", 1 << 31), "hidden layers"),
    "cut weights": (lambda model: model[:-1], "size does not match"),
    "trailing byte": (lambda model: model + b"\0", "size does not match"),
    "NaN": (overwrite(HEADER_SIZE, "<d", float("nan")), "out of range"),
    "infinity": (overwrite(HEADER_SIZE + 34 * 8, "<d", float("-inf")), "out of range"),
}


@pytest.mark.parametrize(("damage", "cause"), MALFORMED.values(), ids=MALFORMED)
def test_malformed_model_is_refused(app, model, damage, cause):
    status, output, errors = app(damage(model))
    assert (status, output) == (1, "")
    assert re.fullmatch(f"The model is refused: .*{cause}.*\n", errors)
