"""`watz provision sign` for an i.MX board, against NXP's own srktool and cst."""

import hashlib
import json
import re
import shutil
import struct
import subprocess
from pathlib import Path

import jsonschema_rs
import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.schema import _res as schemas

from watz_provisioning.firmware.boot_keys import BootKeys
from watz_provisioning.firmware.signing import built_optee
from watz_provisioning.fleet_keys import FleetKeys
from watz_provisioning.hab.keys import HabKeys
from watz_sdk.cli.main import main
from watz_sdk.formats.reference_values import read_reference_values
from watz_sdk.paths import built

from .soft_hsm import MODULE, PIN, TOKEN, new_token

SPL, FIT = 0x1A000, 0x57C00
AUTHENTICATE = 0xCA
FIT_SOURCE = """/dts-v1/;
/ { description = "test"; images {
    uboot-1 { data = /incbin/("u-boot"); load = <0x40200000>; };
    fdt-1 { data = /incbin/("tree"); };
    atf-1 { data = /incbin/("bl31"); load = <0x910000>; };
    tee-1 { data = /incbin/("tee"); load = <0xfe000000>; };
}; };"""


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


def ivt(version, entry, own, csf):
    return struct.pack("<4sI12xII4x", b"\xd1\x00\x20" + bytes([version]), entry, own, csf)


def boot_image(folder, tee):
    """Laid out as by imx-mkimage's flash_evk, around a FIT from U-Boot's mkimage."""
    parts = {"u-boot": b"U" * 4000, "tree": b"T" * 400, "bl31": b"A" * 800, "tee": tee}
    for name, content in (parts | {"fit.its": FIT_SOURCE.encode()}).items():
        (folder / name).write_bytes(content)
    mkimage = built("board/u-boot/tools/mkimage")
    run(mkimage, "-E", "-p", "0x5000", "-f", "fit.its", "fit.itb", cwd=folder)
    image = bytearray(FIT) + (folder / "fit.itb").read_bytes()
    for at, content in {
        0: ivt(0x41, 0x32C10000, 0x32C26000, 0x32C26040),  # the HDMI firmware's
        SPL: ivt(0x41, 0x7E1000, 0x7E0FC0, 0x7E0FC0 + 0x2000) + b"S" * 4096,
        FIT + 0x1000: ivt(0x40, 0x401FADC0, 0x401FBDC0, 0x401FBDE0),
        FIT + 0x3000: ivt(0x40, 0x401FADC0, 0x401FDDC0, 0x401FDDE0),
    }.items():
        image[at : at + len(content)] = content
    return bytes(image)


def made_keys(folder, *options):
    init = "init", "--keys", str(folder), "--host", "localhost", "--hab"
    assert main(["provision", *init, *options]) == 0
    return FleetKeys(folder)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return made_keys(tmp_path_factory.mktemp("keys"))


@pytest.fixture(scope="module")
def build(keys, tmp_path_factory):
    return deployed(keys, tmp_path_factory.mktemp("deploy"))


def deployed(keys, folder, board=b"imx8mq"):
    """As Yocto would deploy it, with the emulated board's OP-TEE under an i.MX board's name."""
    optee = built_optee("small")
    optee.fill("watz_fleet_root", keys.fleet_root_point)
    optee.fill("ta_pub_key_modulus", BootKeys(keys).ta_modulus)
    body = bytes(optee.body).replace(b"qemu-small", board.ljust(10, b"\0"))
    (folder / "tee.elf").symlink_to(built("board/small/optee/core/tee.elf"))
    (folder / "tee-header_v2.bin").write_bytes(optee.header)
    (folder / "tee-pager_v2.bin").write_bytes(body)
    (folder / "imx-boot").write_bytes(boot_image(folder, body))
    (folder / "manifest").write_text("busybox armv8a 1.37.0\nwatz-agent armv8a 0.1\n")
    return folder


def signing(keys, build, output):
    words = "--keys", keys.folder, "--board", "imx8mq", "--optee", build, "-o", output
    return ["sign", *map(str, words), "--boot-image", str(build / "imx-boot")]


@pytest.fixture(scope="module")
def release(keys, build, tmp_path_factory):
    output = tmp_path_factory.mktemp("release")
    packages = "--packages", str(build / "manifest")
    assert main(["provision", *signing(keys, build, output), *packages]) == 0
    return output


def test_the_key_table_and_the_fuse_words_are_those_of_srktool(keys, release, tmp_path):
    certificates = ",".join(f"SRK{n}.pem" for n in (1, 2, 3, 4))
    outputs = "-t", tmp_path / "table", "-e", tmp_path / "fuses"
    folder = keys.offline / "hab"
    run(built("cst/srktool"), "-h", "4", *outputs, "-d", "sha256", "-c", certificates, cwd=folder)
    assert (release / "srk-table.bin").read_bytes() == (tmp_path / "table").read_bytes()
    words = run("od", "-An", "-tx4", "--endian=little", tmp_path / "fuses").decode().split()
    sheet = re.findall(r"fuse prog ([67]) (\d) 0x(\w+)", (release / "fuses.txt").read_text())
    assert sheet == [(str(6 + n // 4), str(n % 4), words[n]) for n in range(8)]


def signed_blocks(image, csf):
    """The addresses and sizes that a CSF covers beside itself, and its signature of them."""
    at, end = csf + 4, csf + int.from_bytes(image[csf + 1 : csf + 3])
    commands = []
    while at < end:
        commands.append((at, at + int.from_bytes(image[at + 1 : at + 3])))
        at = commands[-1][1]
    _, (at, end) = (command for command in commands if image[command[0]] == AUTHENTICATE)
    signature = csf + int.from_bytes(image[at + 8 : at + 12])
    size = int.from_bytes(image[signature + 1 : signature + 3])
    blocks = list(struct.iter_unpack(">II", image[at + 12 : end]))
    return blocks, image[signature + 4 : signature + size]


def assert_signed(keys, build, release, tmp_path):
    image, hab = (release / "flash.bin").read_bytes(), HabKeys(keys)
    loaded = {0x40200000: "u-boot", 0x40200000 + 4000: "tree", 0x910000: "bl31", 0xFE000000: "tee"}
    parts = {address: (build / name).read_bytes() for address, name in loaded.items()}
    stages = {
        SPL + 0x2000: {0x7E0FC0: image[SPL : SPL + 0x2000]},
        FIT + 0x1020: {0x401FADC0: image[FIT : FIT + 0x1020], **parts},
        FIT + 0x3020: {0x401FADC0: image[FIT : FIT + 0x3020]},
    }
    for csf, memory in stages.items():
        blocks, signature = signed_blocks(image, csf)
        assert blocks == [(address, len(content)) for address, content in memory.items()]
        (tmp_path / "content").write_bytes(b"".join(memory.values()))
        trust = "-CAfile", hab.certificate("SRK1"), "-certfile", hab.certificate("IMG")
        verify = "openssl", "cms", "-verify", "-binary", "-inform", "DER"
        run(*verify, *trust, "-content", tmp_path / "content", input=signature)


def test_each_stage_is_signed_where_it_is_loaded(keys, build, release, tmp_path):
    assert_signed(keys, build, release, tmp_path)


def test_an_hsm_signs_with_no_key_in_a_file_and_no_pin_in_a_description(
    provision, tmp_path, monkeypatch
):
    monkeypatch.setattr("watz_provisioning.hab.keys.KEY_BITS", 2048)  # SoftHSM is slow to make more
    new_token(tmp_path / "tokens", monkeypatch)
    keys, release = made_keys(tmp_path / "keys", "--hsm", MODULE, TOKEN), tmp_path / "out"
    provision(*signing(keys, deployed(keys, tmp_path), release))
    assert_signed(keys, tmp_path, release, tmp_path)
    assert not list(keys.offline.glob("*/*.key"))
    assert PIN not in (release / "csf-spl.txt").read_text()


def checked_components(release):
    def load(name):
        return json.loads(Path(name).read_text("utf-8"))

    base = "http://cyclonedx.org/schema/"
    others = [(base + Path(name).name, load(name)) for name in (schemas.SPDX_JSON, schemas.JSF)]
    schema = load(schemas.BOM_JSON[SchemaVersion.V1_6])
    validator = jsonschema_rs.validator_for(
        schema, registry=jsonschema_rs.Registry(others), validate_formats=True
    )
    bom = load(release / "bom.cdx.json")
    validator.validate(bom)
    assert not validator.is_valid(bom | {"components": [{"name": "no type"}]})
    return {component["name"]: component for component in bom["components"]}


def test_the_bill_of_materials_fits_the_schema_and_the_files(release):
    components = checked_components(release)
    digest = hashlib.sha256((release / "flash.bin").read_bytes()).hexdigest()
    values = read_reference_values(release / "reference-values.json")
    assert components["flash.bin"]["hashes"][0]["content"] == digest
    assert components["watz-ta"]["hashes"][0]["content"] == values.ta_hash.hex()
    assert components["busybox"]["version"] == "1.37.0"


def test_the_emulated_boards_bill_names_its_sources(provision, tmp_path):
    FleetKeys(tmp_path).create_missing(["localhost"])
    provision("sign", "--keys", tmp_path, "--board", "qemu-small", "-o", tmp_path / "out")
    names = checked_components(tmp_path / "out").keys()
    assert {"optee-os", "u-boot", "wamrx-sys", "busybox", "openssl", "fip.bin"} < names


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("imx-boot", lambda image, _: image[:-5000], "cut short"),
        ("imx-boot", lambda image, _: b"", "no SPL"),
        ("imx-boot", lambda image, _: image[:FIT], "no FIT"),
        ("imx-boot", lambda image, _: image.replace(b"imx8mq", b"imx8mm"), "same build"),
        ("tee-pager_v2.bin", lambda b, k: b.replace(k.fleet_root_point, bytes(65)), "fleet root"),
        (
            "tee-pager_v2.bin",
            lambda body, keys: body.replace(BootKeys(keys).ta_modulus, bytes(256)),
            "another TA key",
        ),
        ("tee-pager_v2.bin", lambda body, _: body.replace(b"imx8mq", b"imx8mm"), "--board"),
    ],
    ids=["short", "empty", "no fit", "other tee", "root", "ta key", "board"],
)
def test_a_build_that_does_not_fit_is_not_signed(
    provision, keys, build, tmp_path, name, change, cause
):
    copy = shutil.copytree(build, tmp_path / "build", symlinks=True)
    (copy / name).write_bytes(change((copy / name).read_bytes(), keys))
    assert cause in provision(*signing(keys, copy, tmp_path / "out"), fails=True)
    assert not (tmp_path / "out").exists()


def test_nothing_is_signed_twice_or_written_over(provision, keys, build, release, tmp_path):
    assert "not empty" in provision(*signing(keys, build, release), fails=True)
    again = *signing(keys, build, tmp_path), "--boot-image", release / "flash.bin"
    assert "not an unsigned boot image" in provision(*again, fails=True)


def test_roots_that_are_not_those_of_the_table_sign_nothing(provision, keys, build, tmp_path):
    mixed = FleetKeys(shutil.copytree(keys.folder, tmp_path / "keys"))
    shutil.copy(HabKeys(mixed).certificate("SRK2"), HabKeys(mixed).certificate("SRK1"))
    assert "is not of the keys" in provision(*signing(mixed, build, tmp_path / "out"), fails=True)


def test_a_factory_image_gets_no_reference_values(provision, keys, tmp_path):
    build, output = deployed(keys, tmp_path, b"a-factory"), tmp_path / "out"
    assert "factory image" in provision(*signing(keys, build, output), "--board", "a", fails=True)
    provision(*signing(keys, build, output), "--board", "a-factory")
    assert (output / "flash.bin").exists() and not (output / "reference-values.json").exists()


def test_only_a_development_board_does_without_a_boot_image(provision, keys, build, tmp_path):
    words = "sign", "--keys", keys.folder, "--optee", build, "-o", tmp_path, "--board"
    assert "needs --optee and --boot-image" in provision(*words, "imx8mq", fails=True)
    assert "does not call its board" in provision(*words, "imx8mq-development", fails=True)
