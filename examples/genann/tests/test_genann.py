"""The example's readers of files, built natively. tests/board/test_genann.py runs the apps."""

import random
import re
import subprocess
from pathlib import Path

import pytest

from watz_sdk.paths import built

EXAMPLE = Path(__file__).parents[1]
MODEL = built("examples/genann/model.txt").read_bytes()
TRAINING = built("examples/genann/iris-training.csv").read_bytes()
HELD_OUT = built("examples/genann/iris-held-out.csv").read_bytes()
SHAPE, WEIGHTS = MODEL.split()[:4], MODEL.split()[4:]


@pytest.fixture(scope="module")
def verdict(tmp_path_factory):
    folder, genann = tmp_path_factory.mktemp("genann"), built("src/genann")
    sources = [EXAMPLE / name for name in ("tests/check_model.c", "model.c", "rows.c", "samples.c")]
    checks = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    command = ["gcc", *checks, f"-I{EXAMPLE}", f"-I{genann}", *sources, genann / "genann.c", "-lm"]
    subprocess.run([*command, "-o", folder / "check"], check=True)

    def run(model=MODEL, samples=HELD_OUT):
        (folder / "model").write_bytes(model)
        (folder / "samples").write_bytes(samples)
        command = [folder / "check", folder / "samples", folder / "model"]
        return subprocess.check_output(command, env={"ASAN_OPTIONS": "detect_leaks=0"}).decode()

    return run


def train(data, *options):
    command = [built("examples/genann/train"), *options]
    return subprocess.run(command, input=data, capture_output=True)


def test_the_model_does_well_on_samples_that_training_never_saw(verdict):
    iris = built("src/genann/example/iris.data").read_bytes()
    assert sorted((TRAINING + HELD_OUT).split()) == sorted(iris.split())
    assert int(re.fullmatch(r"(\d+) of 30\n", verdict())[1]) >= 27


def test_the_seed_decides_the_model():
    assert train(TRAINING, "--epochs=2000").stdout == MODEL
    assert train(TRAINING, "--epochs=2000", "--seed=2").stdout not in (MODEL, b"")


def model(shape=SHAPE, weights=WEIGHTS):
    return b" ".join([*(shape.split() if isinstance(shape, bytes) else shape), *weights])


BAD_MODELS = {
    "empty": (b"", "not a network"),
    "binary": (bytes(range(256)), "not a network"),
    "UTF-16": (MODEL.decode().encode("utf-16"), "not a network"),
    "negative": (model(b"4 -1 4 3"), "not a network"),
    "fraction": (model(b"4 1 4.5 3"), "not a network"),
    "empty layer": (model(b"4 1 0 3"), "not a network"),
    "inputs": (model(b"5 1 4 3"), "4 measurements to 3 classes"),
    "outputs": (model(b"4 1 4 2"), "4 measurements to 3 classes"),
    "wide": (model(b"4 2 65536 3"), "200,000 weights"),
    "deep": (model(b"4 999999999 1 3"), "200,000 weights"),
    "cut": (model(weights=WEIGHTS[:-1]), "too few weights"),
    "longer": (MODEL + b"1", "goes on"),
    "NUL": (MODEL + b"\0", "goes on"),
    "NaN": (model(weights=[b"nan", *WEIGHTS[1:]]), "not a number in range"),
    "huge": (model(weights=[b"1e308", *WEIGHTS[1:]]), "not a number in range"),
    "untrained": (model(weights=[b"0"] * 35), "only 10 of the app's 30"),
    "other order": (model(weights=WEIGHTS[:20] + WEIGHTS[25:] + WEIGHTS[20:25]), "gets only"),
}


@pytest.mark.parametrize(("content", "cause"), BAD_MODELS.values(), ids=BAD_MODELS)
def test_a_malformed_or_mismatched_model_is_refused(verdict, content, cause):
    assert cause in verdict(content)


def test_a_model_survives_an_editor(verdict):
    assert verdict(b"\xef\xbb\xbf" + MODEL.replace(b" ", b"\r\n")) == verdict()


HEADER = b"sepal length,sepal width,petal length,petal width,species\n"
ROWS = TRAINING.splitlines()
SAVED_AS = {
    "Windows": b"\xef\xbb\xbf" + TRAINING.replace(b"\n", b"\r\n"),
    "old Mac": TRAINING.replace(b"\n", b"\r"),
    "no last ending": TRAINING.rstrip(),
    "title and header": b"Iris, measured in cm\n\n" + HEADER + TRAINING + b",,,,\n# end\n",
    "joined": HEADER + b"\n".join(ROWS[:9]) + b"\n" + HEADER + b"\n".join(ROWS[9:]),
    "decimal comma": b"sep=;\n" + TRAINING.replace(b",", b";").replace(b".", b","),
    "tabs": TRAINING.replace(b",", b"\t"),
    "spaces": TRAINING.replace(b",", b" , "),
    "semicolon in a name": TRAINING.replace(b"setosa", b"setosa; dry"),
    "quoted": re.sub(rb"[^,\n]+", rb'"\g<0>"', TRAINING),
    "empty columns": TRAINING.replace(b"\n", b",,\n"),
    "pandas": b"," + HEADER + b"".join(b"%d,%s\n" % row for row in enumerate(ROWS)),
    "numbered classes": re.sub(
        rb"Iris-(...)\w+", lambda m: b"%d" % [b"set", b"ver", b"vir"].index(m[1]), TRAINING
    ),
}


@pytest.mark.parametrize("data", SAVED_AS.values(), ids=SAVED_AS)
def test_a_data_set_gives_the_same_network_however_it_was_saved(data):
    assert train(data).stdout == train(TRAINING).stdout != b""


BAD_DATA = {
    "empty": (b"", "at least two classes"),
    "UTF-16": (TRAINING.decode().encode("utf-16"), "line 1: it is not UTF-8"),
    "gap": (b"1,2,a\r\n\r\n1,,b\r\n", "line 3: cell 2 is empty"),
    "words": (b"1,2,a\nNA,NA,b\n", "line 2: cell 1 is not a number"),
    "error cell": (b"#N/A,2,a\n", "line 1: cell 1 is not a number"),
    "NaN": (b"1,nan,a\n", "cell 2 is not a number"),
    "huge": (b"1,1e300,a\n", "cell 2 is over 1e15"),
    "thousands": (b'1,"1,234",a\n', "may mark thousands"),
    "both marks": (b"1;1.234,5;a\n", "not a plain number"),
    "ragged": (b"1,2,a\n1,b\n", "line 2: it has more or fewer cells"),
    "no class": (b"1.5,2.5\n", "and then a class"),
    "capitals": (b"1,rose\n2,Rose\n", "other capitals"),
    "only spaces": (b"5.1 3.5 1.4 a\n", "commas, semicolons or tabs"),
    "open quote": (b'1,"a\n', "not closed"),
    "wide": (b"1," * 300 + b"a\n", "over 256 numbers"),
    "long": (b"1" * 20000, "16 KiB"),
    "many classes": (b"".join(b"1,%d\n" % n for n in range(300)), "line 257"),
}


@pytest.mark.parametrize(("data", "cause"), BAD_DATA.values(), ids=BAD_DATA)
def test_a_faulty_data_set_is_refused_with_its_line(data, cause):
    result = train(data)
    assert (result.returncode, result.stdout) == (1, b"")
    assert cause in result.stderr.decode()


def test_damaged_files_get_a_verdict_and_never_a_crash(verdict):
    chance = random.Random(6)

    def damaged(content):
        content = bytearray(content)
        for _ in range(chance.randint(1, 4)):
            at = chance.choice([chance.randrange(12), chance.randrange(len(content))])
            content[at : at + chance.randrange(3)] = chance.choices(b'019,;"\t\r\n .-e\0\xff', k=2)
        return bytes(content)

    verdicts = [verdict(damaged(MODEL)) for _ in range(40)]
    verdicts += [verdict(samples=damaged(HELD_OUT)) for _ in range(40)]
    assert all(line.count("\n") == 1 for line in verdicts)
    assert len(set(verdicts)) > 10
