"""Signs the emulated board's boot chain with TF-A's own tools."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from watz_provisioning.firmware.boot_keys import CHAIN_KEYS, BootKeys
from watz_provisioning.firmware.optee_image import Measurements, OpteeImage
from watz_provisioning.firmware.tools import run_tool
from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.paths import built

Layout = Literal["small", "large"]

_CERTIFICATES = (
    "tb-fw",
    "trusted-key",
    "soc-fw-key",
    "soc-fw",
    "tos-fw-key",
    "tos-fw",
    "nt-fw-key",
    "nt-fw",
)


@dataclass(frozen=True)
class BootChain:
    layout: Layout
    rom: bytes
    package: bytes  # TF-A's firmware image package: every later stage, and the certificates
    root_key_hash: bytes


@dataclass(frozen=True)
class Firmware:
    chain: BootChain
    measurements: Measurements

    @property
    def board_name(self) -> str:
        return f"qemu-{self.chain.layout}"


def boot_keys_of(keys: FleetKeys) -> BootKeys:
    """A development fleet gets its own when it first needs them; any other, from `init` alone."""
    boot_keys = BootKeys(keys)
    if keys.development_marker.exists():
        boot_keys.create_missing()
    return boot_keys


def built_optee(layout: Layout) -> OpteeImage:
    return OpteeImage(built(f"board/{layout}/optee.stamp").with_suffix(""))


def sign_firmware(keys: FleetKeys, layout: Layout, optee: OpteeImage | None = None) -> Firmware:
    """Put the fleet's root into OP-TEE, by default the built one, and sign the chain."""
    optee = optee or built_optee(layout)
    optee.fill("watz_fleet_root", keys.fleet_root_point)
    chain = sign_chain(boot_keys_of(keys), layout, optee)
    return Firmware(chain, optee.measure())


def sign_chain(keys: BootKeys, layout: Layout, optee: OpteeImage) -> BootChain:
    optee.fill("ta_pub_key_modulus", keys.ta_modulus)
    stages = built(f"board/{layout}/tfa/qemu/release")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "optee-header").write_bytes(optee.header)
        (scratch / "optee").write_bytes(optee.body)
        parts = {
            "tb-fw": stages / "bl2.bin",
            "soc-fw": stages / "bl31.bin",
            "tos-fw": scratch / "optee-header",
            "tos-fw-extra1": scratch / "optee",
            "nt-fw": built("board/u-boot/u-boot.bin"),
        } | {f"{certificate}-cert": scratch / certificate for certificate in _CERTIFICATES}
        key_files = {f"{key}-key": keys.openssl_name(key) for key in CHAIN_KEYS}
        key_files["scp-fw-key"] = key_files["soc-fw-key"]  # required, though there is no such image

        counters = "--tfw-nvctr=0", "--ntfw-nvctr=0"
        run_tool(
            [built("board/tools/cert_create"), *counters, *_options(parts), *_options(key_files)],
            variables=keys.openssl_variables(),
        )
        run_tool([built("board/tools/fiptool"), "create", *_options(parts), scratch / "package"])
        package = (scratch / "package").read_bytes()
    return BootChain(layout, (stages / "bl1.bin").read_bytes(), package, keys.root_key_hash)


def _options(files: Mapping[str, Path | str]) -> list[str]:
    return [f"--{name}={path}" for name, path in files.items()]
