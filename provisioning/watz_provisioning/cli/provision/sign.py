"""`watz provision sign`"""

import argparse
from pathlib import Path

from watz_provisioning.firmware import release
from watz_provisioning.firmware.signing import Layout
from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.errors import WatzError

_EMULATED: dict[str, Layout] = {"qemu-small": "small", "qemu-large": "large"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keys", metavar="DIR", type=Path, required=True)
    parser.add_argument("--board", required=True, help="as evidence names it: qemu-small, imx8mq")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True)
    yocto = parser.add_argument_group("for an image that Yocto built")
    yocto.add_argument("--optee", metavar="DIR", type=Path, help="holds its tee.elf")
    yocto.add_argument("--boot-image", metavar="FILE", type=Path, help="an i.MX board's imx-boot")
    yocto.add_argument("--packages", metavar="FILE", type=Path, help="the image's .manifest")


def run(args: argparse.Namespace) -> None:
    keys, output = FleetKeys(args.keys), args.output.resolve()
    if output.exists() and any(output.iterdir()):
        raise WatzError(f"{output} is not empty. Give a new folder.")
    needs_hab = args.board.startswith("imx") and not args.board.endswith("-development")
    if needs_hab and not (args.optee and args.boot_image):
        raise WatzError("An i.MX image needs --optee and --boot-image.")
    if args.optee:
        files = release.yocto_release(keys, args.board, args.optee, args.boot_image, args.packages)
    elif args.board in _EMULATED and not (args.boot_image or args.packages):
        files = release.emulated_release(keys, _EMULATED[args.board])
    else:
        raise WatzError(f"Only {' and '.join(_EMULATED)} are built here. Others need --optee.")
    release.write_release(output, files)
    print(f"Wrote {', '.join(sorted(files))} to {args.output}.")
    if release.REFERENCE_VALUES in files:
        print(f"Next: watz firmware import {args.output / release.REFERENCE_VALUES}")
