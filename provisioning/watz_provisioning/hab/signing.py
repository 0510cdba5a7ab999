"""Writes a boot image's signing descriptions, and has NXP's cst sign it by them."""

import tempfile
from pathlib import Path

from watz_provisioning.firmware.tools import run_tool
from watz_provisioning.hab.boot_image import BootImage, Stage
from watz_provisioning.hab.fuses import fuse_sheet
from watz_provisioning.hab.keys import SIGNERS, HabKeys, fuse_words
from watz_sdk.errors import WatzError
from watz_sdk.paths import built

_IMAGE, _TABLE = "flash.bin", "srk-table.bin"


def sign_boot_image(keys: HabKeys, image: BootImage) -> dict[str, bytes]:
    """Return files by name: the signed image, the key table, the descriptions, the fuse sheet."""
    keys.check()
    files = {_TABLE: keys.table, "fuses.txt": fuse_sheet(fuse_words(keys.table)).encode()}
    hsm = keys.store.hsm
    backend, variables = ("pkcs11", hsm.engine_variables()) if hsm else ("ssl", {})
    signed = bytearray(image.content)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / _TABLE).write_bytes(keys.table)
        _lay_out_keys(keys, scratch)
        for stage in image.stages:  # the last one covers the signature before it
            files[f"csf-{stage.name}.txt"] = _description(stage, _signers(keys)).encode()
            (scratch / _IMAGE).write_bytes(signed)
            # Through a pipe, as it may hold the PIN.
            said = run_tool(
                [built("cst/cst"), "-b", backend, "-i", "/dev/stdin", "-o", stage.name],
                stdin=_description(stage, _signers(keys, with_pin=True)),
                folder=scratch,
                variables=variables,
            )
            csf = (scratch / stage.name).read_bytes() if (scratch / stage.name).exists() else b""
            if not 0 < len(csf) <= stage.csf_room:
                raise WatzError(f"cst made no signature that fits the {stage.name}: {said.strip()}")
            signed[stage.csf_offset : stage.csf_offset + len(csf)] = csf
    return files | {_IMAGE: bytes(signed)}


def table_of_release(folder: Path) -> bytes:
    """The key table, if the signed image beside it carries the same."""
    table = (folder / _TABLE).read_bytes()
    if not table or table not in (folder / _IMAGE).read_bytes():
        raise WatzError(
            f"The {_IMAGE} in {folder} is not signed under its {_TABLE}. Copy both again."
        )
    return table


def _lay_out_keys(keys: HabKeys, scratch: Path) -> None:
    """Without an HSM, cst takes the key of crts/X_crt.pem from keys/X_key.pem."""
    for folder in ("crts", "keys"):
        (scratch / folder).mkdir()
    for name in SIGNERS:
        (scratch / f"crts/{name}_crt.pem").symlink_to(keys.certificate(name).absolute())
        (scratch / f"keys/{name}_key.pem").symlink_to(keys.store.file(f"hab/{name}").absolute())
    (scratch / "keys/key_pass.txt").write_text("none\nnone\n")  # needed even with no password


def _signers(keys: HabKeys, *, with_pin: bool = False) -> dict[str, str]:
    if hsm := keys.store.hsm:
        return {name: hsm.uri(f"hab/{name}", with_pin=with_pin) for name in SIGNERS}
    return {name: f"crts/{name}_crt.pem" for name in SIGNERS}


def _description(stage: Stage, signers: dict[str, str]) -> str:
    commands_key, image_key = (f'"{signers[name]}"' for name in SIGNERS)
    blocks = (f'{b.address:#x} {b.offset:#x} {b.size:#x} "{_IMAGE}"' for b in stage.blocks)
    sections: dict[str, dict[str, object]] = {
        "Header": {
            "Version": "4.3",
            "Hash Algorithm": "sha256",
            "Engine": "CAAM",
            "Engine Configuration": 0,
            "Certificate Format": "X509",
            "Signature Format": "CMS",
        },
        "Install SRK": {"File": f'"{_TABLE}"', "Source index": 0},
        "Install CSFK": {"File": commands_key},
        "Authenticate CSF": {},
        # A closed chip would otherwise lock the CAAM's job rings before OP-TEE can share them out.
        **({"Unlock": {"Engine": "CAAM", "Features": "MID"}} if stage.name == "spl" else {}),
        "Install Key": {"Verification index": 0, "Target index": 2, "File": image_key},
        "Authenticate Data": {"Verification index": 2, "Blocks": ", \\\n        ".join(blocks)},
    }
    return "\n".join(
        f"[{section}]\n" + "".join(f"    {key} = {value}\n" for key, value in entries.items())
        for section, entries in sections.items()
    )
