"""What `watz provision sign` writes: signed images, reference values and a bill of materials."""

import copy
import tempfile
from collections.abc import Mapping
from pathlib import Path

from watz_provisioning.factory.station import FACTORY_SUFFIX
from watz_provisioning.firmware import materials
from watz_provisioning.firmware.optee_image import OpteeImage
from watz_provisioning.firmware.signing import Layout, boot_keys_of, built_optee, sign_firmware
from watz_provisioning.fleet_keys import FleetKeys
from watz_provisioning.hab.boot_image import BootImage, read_boot_image
from watz_provisioning.hab.keys import HabKeys
from watz_provisioning.hab.signing import sign_boot_image
from watz_sdk.errors import WatzError
from watz_sdk.formats.evidence import Firmware
from watz_sdk.formats.reference_values import encode_reference_values
from watz_sdk.paths import built

REFERENCE_VALUES = "reference-values.json"
Files = dict[str, bytes]


def emulated_release(keys: FleetKeys, layout: Layout) -> Files:
    """Of this checkout's own build."""
    optee = built_optee(layout)
    signed = sign_firmware(keys, layout, optee)
    files = {"bl1.bin": signed.chain.rom, "fip.bin": signed.chain.package}
    files["root-key-hash.bin"] = signed.chain.root_key_hash
    files |= {name: built(f"board/{name}").read_bytes() for name in ("Image", "initramfs.cpio")}
    return files | _records(signed.board_name, optee, files, materials.emulated_board_components())


def yocto_release(
    keys: FleetKeys, board: str, optee_folder: Path, boot_image: Path | None, packages: Path | None
) -> Files:
    """Of a build that has the fleet's public keys compiled in."""
    optee = OpteeImage(optee_folder)
    _check_made_for(keys, board, optee)
    components = materials.locked_sources("wamr")
    components += materials.yocto_packages(packages) if packages else []
    files: Files = {}
    if boot_image:
        image = read_boot_image(boot_image)
        _check_holds(image, optee)
        files = sign_boot_image(HabKeys(keys), image)
    return files | _records(board, optee, files, components)


def write_release(folder: Path, files: Mapping[str, bytes]) -> None:
    """All of the files, or none."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        draft = Path(scratch, "release")
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)
        draft.rename(folder)


def _records(
    board: str, optee: OpteeImage, files: Files, components: list[materials.Component]
) -> Files:
    measured = optee.measure()
    hashes = bytes.fromhex(measured.optee_hash), bytes.fromhex(measured.ta_hash)
    firmware = Firmware(board, measured.version, *hashes)
    records = {"bom.cdx.json": materials.bill_of_materials(firmware, files, components)}
    if not board.endswith(FACTORY_SUFFIX):  # no verifier should accept that image
        records[REFERENCE_VALUES] = encode_reference_values(firmware)
    return records


def _check_made_for(keys: FleetKeys, board: str, optee: OpteeImage) -> None:
    if optee.read("watz_fleet_root") != keys.fleet_root_point:
        raise WatzError(f"This OP-TEE lacks the fleet root of {keys.folder}. Build it with that.")
    if optee.read("ta_pub_key_modulus") != boot_keys_of(keys).ta_modulus:
        raise WatzError(f"This OP-TEE trusts another TA key than that of {keys.folder}.")
    if f"{board}{FACTORY_SUFFIX}\0".encode() in optee.body:
        raise WatzError(f"This is a factory image. Give --board {board}{FACTORY_SUFFIX}.")
    if not board or f"{board}\0".encode() not in optee.body:
        raise WatzError(f"This OP-TEE does not call its board {board!r}. Check --board.")


def _check_holds(image: BootImage, optee: OpteeImage) -> None:
    """Or else the reference values would not be those of what is signed."""
    inside = copy.copy(optee)
    for part in image.parts.values():
        inside.body = bytearray(part.of(image.content))
        if inside.measure() == optee.measure():
            return
    raise WatzError("The boot image does not hold this OP-TEE. Take both from the same build.")
