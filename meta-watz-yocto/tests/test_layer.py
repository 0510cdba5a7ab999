"""The layer's own logic, as far as it runs without BitBake."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

from watz_provisioning.firmware.boot_keys import BootKeys
from watz_provisioning.fleet_keys import FleetKeys

LAYER = Path(__file__).parents[1]
ROOT = LAYER.parent
NEEDED = ["online/fleet-root.point", "online/server-authorities.crt"]


def library(name):
    spec = importlib.util.spec_from_file_location(name, LAYER / f"lib/watz_layer/{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


keys, repository = library("keys"), library("repository")


@pytest.fixture
def folder(tmp_path):
    FleetKeys(tmp_path / "keys").create_missing(["localhost"], production=True)
    return tmp_path / "keys"


@pytest.mark.parametrize("profile", ["production", "factory"])
def test_a_real_build_takes_real_keys_and_refuses_development_ones(folder, profile):
    assert keys.refusal(str(folder), profile, NEEDED) is None
    (folder / "development").touch()
    assert "holds development keys" in keys.refusal(str(folder), profile, NEEDED)


def test_real_keys_never_sign_a_development_build(folder):
    assert "must never sign" in keys.refusal(str(folder), "development", NEEDED)
    (folder / "development").touch()
    assert keys.refusal(str(folder), "development", NEEDED) is None


@pytest.mark.parametrize("name", NEEDED)
def test_a_missing_or_empty_key_is_named(folder, name):
    (folder / name).write_bytes(b"")
    assert name in keys.refusal(str(folder), "production", NEEDED)
    (folder / name).unlink()
    assert name in keys.refusal(str(folder), "production", NEEDED)


def test_a_blank_root_an_unset_folder_and_a_misspelt_profile_are_refused(folder):
    assert "Set WATZ_KEYS_DIR" in keys.refusal("", "production", NEEDED)
    assert "WATZ_PROFILE is 'prod'" in keys.refusal(str(folder), "prod", NEEDED)
    (folder / NEEDED[0]).write_bytes(bytes(65))
    assert "not an uncompressed" in keys.refusal(str(folder), "production", NEEDED)


@pytest.mark.parametrize("name", ["tinycbor", "wamr"])
def test_a_source_recipe_has_the_version_that_the_lock_pins(name):
    (recipe,) = LAYER.glob(f"recipes-watz/source/watz-{name}_*.bb")
    lock = str(ROOT / "sources.lock")
    assert len(repository.pinned_sha256(lock, name, recipe.stem.partition("_")[2])) == 64
    with pytest.raises(ValueError, match="does not pin"):
        repository.pinned_sha256(lock, name, "0.0")


@pytest.mark.parametrize(
    ("makefile", "name"),
    [
        ("tfa.mk", "WATZ_TFA_SETTINGS"),
        ("qemu/board.mk", "WATZ_TA_UUID"),
        *(("qemu/platform.mk", f"SECURE_BASE_{layout}") for layout in ("small", "large")),
        ("qemu/platform.mk", "FUSES_BASE"),
        *((f"imx8m/imx8m{soc}.mk", name) for soc in "qmp" for name in ("SECURE_BASE", "EMMC")),
    ],
)
def test_a_setting_that_recipes_read_needs_no_make_to_understand(makefile, name):
    value = repository.setting(str(ROOT / "device-firmware/boards" / makefile), name)
    assert re.fullmatch(r"[\w= -]+", value)


def test_every_patch_has_the_status_line_without_which_yocto_stops():
    patches = list(ROOT.glob("device-firmware/patches/*/*.patch"))
    assert patches
    assert [path.name for path in patches if "\nUpstream-Status: " not in path.read_text()] == []


def test_the_qemu_flash_keeps_its_fuses_and_gets_a_fresh_seed(folder, tmp_path):
    boot_keys = BootKeys(FleetKeys(folder))
    boot_keys.create_missing()
    (tmp_path / "bl1.bin").write_bytes(b"rom")
    (tmp_path / "fip.bin").write_bytes(b"package")

    def fuses_and_seed():
        script = LAYER / "scripts/write-qemu-flash"
        subprocess.run([sys.executable, script, folder, tmp_path, tmp_path / "board"], check=True)
        with (tmp_path / "board/flash.bin").open("rb") as flash:
            flash.seek(0x20000)
            return flash.read(64), flash.read(32)

    first, second = fuses_and_seed(), fuses_and_seed()
    assert first[0] == second[0] and first[0].startswith(boot_keys.root_key_hash)
    assert first[1] != second[1]
