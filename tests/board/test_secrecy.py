"""A model that has reached a board is nowhere that Linux, the broker or an operator can look."""

import base64
import contextlib
import io
import mmap
import os
import signal
import ssl
import threading

import paho.mqtt.client as mqtt
import pytest
from cryptography.hazmat.primitives import serialization

from watz_provisioning import certificates
from watz_provisioning.dev_fleet import DevFleet, wait_for
from watz_sdk.build import build_project
from watz_sdk.formats.keys import new_key
from watz_sdk.formats.mqtt import Chunk
from watz_sdk.formats.packing import unpack
from watz_sdk.paths import SOURCE_ROOT, built

from .harness import Bench, c_app, received

MODEL = built("examples/genann/model.txt").read_bytes()
# Any 16 bytes of the weights would give it away.
PIECES = [MODEL[start : start + 16] for start in (24, len(MODEL) // 2, len(MODEL) - 16)]
# This is no secret, so finding it shows that a search can find things.
PUBLIC = received(MODEL).encode()


MEMORY_MIB = {"small": 768, "large": 1536}


def spellings(piece):
    in_base64 = (base64.b64encode(piece[skip : skip + 12]) for skip in range(3))
    return [piece, piece.hex().encode(), piece.hex().upper().encode(), *in_base64]


def holds(file, needles):
    with file.open("rb") as opened, contextlib.suppress(ValueError):  # an empty file
        content = mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ)
        return any(
            content.find(needle, start, end) >= 0
            for start, end in extents(opened.fileno())
            for needle in needles
        )
    return False


def extents(descriptor):
    """The parts of a sparse file that were ever written."""
    end = 0
    with contextlib.suppress(OSError):  # no more data
        while True:
            start = os.lseek(descriptor, end, os.SEEK_DATA)
            end = os.lseek(descriptor, start, os.SEEK_HOLE)
            yield start, end


@pytest.fixture
def own_fleet(tmp_path):
    fleet = DevFleet(tmp_path / "home")
    fleet.services.start()
    yield fleet
    fleet.down()


def in_plain(message):
    """Compression would hide from a search what it hides from nobody else."""
    is_chunk = message.topic.endswith("/down/chunk")
    return unpack(Chunk.decode(message.payload)) if is_chunk else message.payload


@contextlib.contextmanager
def broker_traffic(fleet, scratch, record):
    """Write every message that passes the broker to `record`, as whoever runs the broker could."""
    rules = next(fleet.home.rglob("access-rules"))
    rules.write_text(rules.read_text() + "\nuser observer\ntopic read #\n")
    os.kill(fleet.services.broker.daemon.pid, signal.SIGHUP)

    key, online = new_key(), fleet.keys.online
    issuer = serialization.load_pem_private_key(
        (online / "client-authority.key").read_bytes(), None
    )
    issued = certificates.client_certificate(
        key, "observer", fleet.keys.client_authority_file.read_bytes(), issuer
    )
    pem = (
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.NoEncryption(),
    )
    (scratch / "observer.pem").write_bytes(key.private_bytes(*pem) + issued)
    tls = ssl.create_default_context(cafile=fleet.services.authority_file)
    tls.load_cert_chain(scratch / "observer.pem")

    observer, subscribed = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2), threading.Event()
    with record.open("wb", buffering=0) as file:
        observer.tls_set_context(tls)
        observer.on_connect = lambda *_: observer.subscribe("#", qos=1)
        observer.on_subscribe = lambda *_: subscribed.set()
        observer.on_message = lambda _, __, message: file.write(in_plain(message))
        observer.connect("127.0.0.1", fleet.services.broker_port)
        observer.loop_start()
        try:
            assert subscribed.wait(60)
            yield
        finally:
            observer.disconnect()
            observer.loop_stop()


def ram_in_a_file(layout):
    ram = f"memory-backend-file,id=ram,size={MEMORY_MIB[layout]}M,mem-path=ram.bin,share=on"
    return ["-object", ram, "-machine", "memory-backend=ram"]


def deliver(fleet, layout, scratch):
    """Genann takes the model and keeps it, and another app holds it in its memory as it came."""
    board = fleet.board("board")
    chain = fleet.accepted_firmware(layout).chain
    board.power_on(chain, fleet.site(), qemu_options=ram_in_a_file(layout))
    genann = build_project(SOURCE_ROOT / "examples/genann", scratch / "genann.wasm").read_bytes()
    board.wait_until_up()

    with fleet.services.client() as client:
        device = client.endorse(board.identify()[1])["id"]
        for app, wasm, arguments, last_words in (
            ("genann", genann, [], "inside the TEE"),
            ("holder", c_app("fetch"), ["hold"], PUBLIC.decode()),
        ):
            client.set_secret(app, "default", io.BytesIO(MODEL))
            client.push(wasm, app, device, arguments)
            wait_for(
                f"{app}'s output",
                lambda app=app, words=last_words: (
                    words in "".join(e["text"] for e in client.logs(app))
                ),
            )
    board.output_of("sync")
    return board


def test_the_model_is_nowhere_outside_a_small_boards_secure_world(own_fleet, tmp_path):
    traffic = own_fleet.home / "broker-traffic"
    with broker_traffic(own_fleet, tmp_path, traffic):
        board = deliver(own_fleet, "small", tmp_path)
        wait_for("the app's output at the observer", lambda: holds(traffic, [PUBLIC]))
    ram = board.folder / "ram.bin"
    flash = (board.folder / "flash.bin").read_bytes()
    hardware_key, random_seed = flash[0x20020:0x20030], flash[0x20040:0x20050]
    assert holds(ram, [PUBLIC])
    assert not holds(ram, [*PIECES, hardware_key, random_seed])
    own_fleet.down()

    ram.unlink()
    files = [file for file in own_fleet.home.rglob("*") if file.is_file()]
    needles = [spelling for piece in PIECES for spelling in spellings(piece)]
    assert [file for file in files if holds(file, needles)] == []
    assert holds(board.disk, [b"\0aot"]) and holds(traffic, [b"\0aot"])
    assert any(holds(file, [PUBLIC]) for file in files if "postgres" in file.parts)


def test_an_app_that_has_ended_leaves_nothing_in_secure_memory(fleet, new_board, large_firmware):
    board, word = new_board(), b"a word that only the secure world has seen"
    board.power_on(large_firmware.chain, qemu_options=ram_in_a_file("large"))
    bench = Bench(board, fleet.keys)
    # The launch record is in the TA's heap, and its arguments are in the app's memory too.
    run = bench.install(bench.documents(c_app("hello"), word.decode()))

    def in_secure_memory():
        with (board.folder / "ram.bin").open("rb") as ram:
            ram.seek(2**30)
            return word in ram.read(2**28)

    bench.shell(f"""mkfifo /tmp/input; {run} <>/tmp/input >/tmp/output 2>&1 &
        until [ -s /tmp/output ]; do sleep 0.1; done""")
    assert in_secure_memory()
    bench.shell("killall watzctl; while pidof watzctl; do sleep 0.1; done")
    assert not in_secure_memory()


def test_the_same_search_finds_the_model_in_a_large_boards_unprotected_memory(own_fleet, tmp_path):
    ram = deliver(own_fleet, "large", tmp_path).folder / "ram.bin"
    assert all(holds(ram, [piece]) for piece in PIECES)
    own_fleet.down()
    ram.unlink()
