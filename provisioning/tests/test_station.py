"""The station's checks and their order, against a simulated i.MX board on a serial port."""

import base64
import dataclasses
import io
import re
import shlex
import sys
import xml.etree.ElementTree as ElementTree

import pytest
import zxingcpp
from cryptography.hazmat.primitives.asymmetric import rsa
from PIL import Image

from watz_provisioning.hab.keys import fuse_words, srk_table
from watz_sdk.formats.keys import device_id, new_key, point_of
from watz_sdk.formats.reference_values import encode_reference_values

from .simulated_imx import PRODUCTION, SimulatedImx

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def table():
    return srk_table([rsa.RSAPublicNumbers(65537, 2**2047 + n).public_key() for n in (1, 3, 5, 7)])


@pytest.fixture
def board():
    with SimulatedImx().connected() as board:
        yield board


@pytest.fixture
def ready(board):
    """Closed, with its RPMB key, and running the production image."""
    board.burn("fuse prog 1 3 0x2000000")
    board.reset()
    board.rpmb_key, board.firmware, board.in_linux = board.key, PRODUCTION, True
    return board


@pytest.fixture
def close(provision, board, table, tmp_path):
    (tmp_path / "srk-table.bin").write_bytes(table)
    (tmp_path / "flash.bin").write_bytes(b"code" + table)
    words = "hab", "close", "--port", board.port, "--release", tmp_path
    return lambda **outcome: provision(*words, **outcome)


@pytest.fixture
def enrol(provision, tmp_path):
    (tmp_path / "values.json").write_bytes(encode_reference_values(PRODUCTION))
    files = "--firmware", tmp_path / "values.json", "--list", tmp_path / "boards.csv"
    return lambda *words, **outcome: provision("enrol", *files, *words, **outcome)


def commands(text):
    return re.findall("fuse prog .*", text)


def test_a_board_goes_from_blank_to_listed_in_the_one_safe_order(
    provision, board, close, enrol, table, tmp_path
):
    def rpmb(**outcome):
        board.in_linux = True
        return provision("hab", "rpmb", "--port", board.port, **outcome)

    places = ["6 0", "6 1", "6 2", "6 3", "7 0", "7 1", "7 2", "7 3"]
    key_hash = [f"fuse prog {p} {w:#010x}" for p, w in zip(places, fuse_words(table), strict=True)]
    for expected in (key_hash, ["fuse prog 0 0 0x00000200"], ["fuse prog 1 3 0x02000000"]):
        board.in_linux = False
        printed = close()
        assert commands(printed) == expected
        board.burn(printed)
        assert "reboot" in rpmb(fails=True)
        assert "secure boot" in enrol("--port", board.port, fails=True)
    assert board.rpmb_key is None

    board.in_linux = False
    assert "closed, and has rebooted" in close()
    board.in_linux = True
    assert "factory image" in enrol("--port", board.port, fails=True)
    factory, board.firmware = board.firmware, PRODUCTION
    assert "hab rpmb" in enrol("--port", board.port, fails=True)
    assert "Only the factory image" in rpmb(fails=True)
    assert not (tmp_path / "boards.csv").exists()

    board.firmware = factory
    assert "is programmed" in rpmb()
    board.firmware = PRODUCTION
    enrol("--port", board.port)
    assert point_of(board.keys["closed"]).hex() in (tmp_path / "boards.csv").read_text()
    assert not [line for line in board.heard if re.search("fuse (?!read)", line)]


def test_burning_that_was_interrupted_goes_on_with_the_rest(board, close):
    first = commands(close())
    board.burn(" ".join(first[:3]))
    assert commands(close()) == first[3:]


@pytest.mark.parametrize("word", range(8))
def test_a_mistyped_word_is_never_followed_by_closing(board, close, table, word):
    board.burn(close())
    board.fuses[6 + word // 4, word % 4] ^= 0x10
    assert "set the board aside" in close(fails=True)


@pytest.mark.parametrize("steps", [1, 2])
def test_a_boot_with_a_hab_event_is_never_followed_by_closing(board, close, steps):
    for _ in range(steps):
        board.burn(close())
    board.image_is_signed = False
    assert "Burn nothing" in close(fails=True)


def test_a_hash_that_was_locked_while_blank_is_refused(board, close):
    board.burn("fuse prog 0 0 0x200")
    assert "set the board aside" in close(fails=True)


def test_fuses_come_only_from_the_table_that_the_image_is_signed_under(close, table, tmp_path):
    (tmp_path / "srk-table.bin").write_bytes(table[:-10] + b"changed" + table[-3:])
    assert "not signed under" in close(fails=True)
    (tmp_path / "srk-table.bin").write_bytes(table[:-1])
    assert "damaged" in close(fails=True)


def test_an_emmc_with_another_key_is_reported(provision, ready):
    ready.firmware, ready.rpmb_key = SimulatedImx().firmware, new_key()
    assert "must be replaced" in provision("hab", "rpmb", "--port", ready.port, fails=True)


def changed(**claims):
    return lambda evidence, key: dataclasses.replace(evidence, **claims).sign(key)


def of_another_key(evidence, key):
    return evidence.sign(key).replace(point_of(key), point_of(new_key()))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (of_another_key, "did not prove"),
        (changed(anchor=bytes(32)), "does not answer this challenge"),
        (changed(emulated=True), "emulated"),
        (changed(secure_boot=False), "secure boot"),
        (changed(firmware=dataclasses.replace(PRODUCTION, ta_hash=bytes(32))), "Flash the image"),
    ],
    ids=["key", "replay", "emulated", "open", "firmware"],
)
def test_a_refused_board_gets_no_row_and_no_label(ready, enrol, tmp_path, change, cause):
    ready.change_evidence = lambda evidence: change(evidence, ready.key)
    assert cause in enrol("--port", ready.port, fails=True)
    assert [path.name for path in tmp_path.iterdir()] == ["values.json"]


def test_the_label_scans_as_the_device_id_and_a_repeat_makes_it_again(ready, enrol, tmp_path):
    identity, name = device_id(point_of(ready.key)), "<Tor & Tür>"
    label = tmp_path / "labels" / f"{identity}.svg"
    assert "is now on line 2" in enrol("--port", ready.port, "--name", name)
    label.unlink()
    assert "was already on line 2" in enrol("--port", ready.port)

    drawing = ElementTree.parse(label)
    picture = base64.b64decode(drawing.find(f"{SVG}image").get("href").split(",")[1])
    assert zxingcpp.read_barcode(Image.open(io.BytesIO(picture)).convert("L")).text == identity
    assert drawing.find(f"{SVG}text").text == name


RELAY = """import os, select, sys
port = os.open(sys.argv[1], os.O_RDWR | os.O_NOCTTY)
while True:
    for source in select.select([0, port], [], [])[0]:
        os.write(1 if source else port, os.read(source, 4096))"""


def test_a_command_can_be_the_line(ready, enrol):
    said = enrol("--command", shlex.join([sys.executable, "-c", RELAY, ready.port]))
    assert f"{device_id(point_of(ready.key))} is now" in said


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (("--port", "missing-port"), "Could not open"),
        (("--port", "loop://", "--timeout", 1), "no answer in 1 s"),
        (("--command", "true"), "ended before"),
        (("--command", "'"), "quote"),
    ],
)
def test_a_line_with_no_board_is_named(enrol, line, cause):
    assert cause in enrol(*line, fails=True)
