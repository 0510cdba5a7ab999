"""`watz provision init`"""

import argparse
from pathlib import Path

from watz_provisioning.firmware.boot_keys import BootKeys
from watz_provisioning.fleet_keys import FleetKeys
from watz_provisioning.hab.keys import HabKeys
from watz_sdk.errors import WatzError
from watz_sdk.private_files import locked


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keys", metavar="DIR", type=Path, required=True)
    parser.add_argument(
        "--host", action="append", required=True, help="a name or address of the servers"
    )
    parser.add_argument("--hab", action="store_true", help="make the keys for i.MX boards too")
    parser.add_argument(
        "--development", action="store_true", help="mark the keys, so production builds refuse them"
    )
    parser.add_argument(
        "--hsm",
        nargs=2,
        metavar=("MODULE", "TOKEN"),
        help="keep the fleet root and boot keys in this PKCS#11 token; the PIN is WATZ_HSM_PIN",
    )


def run(args: argparse.Namespace) -> None:
    if bad := [host for host in args.host if not host or not host.isascii()]:
        raise WatzError(f"{bad[0]!r} is not a host name in ASCII, or an address.")
    keys = FleetKeys(args.keys)
    is_new = not (keys.online / "fleet-root.point").exists()
    if args.development and not is_new and not keys.development_marker.exists():
        raise WatzError(f"{keys.folder} has production keys. Give another folder.")
    if args.hsm:
        _choose_hsm(keys, Path(args.hsm[0]), args.hsm[1], is_new=is_new)
    keys.create_missing(args.host, production=not args.development)
    BootKeys(keys).create_for_image_builds()
    if args.hab:
        HabKeys(keys).create_missing()
    print(f"Give the verifier {keys.online}, and keep {keys.offline} off the network.")
    if keys.development_marker.exists():
        print("These are development keys, which a production image refuses.")


def _choose_hsm(keys: FleetKeys, module: Path, token: str, *, is_new: bool) -> None:
    with locked(keys.folder):
        if hsm := keys.store.hsm:
            if (hsm.module, hsm.token) != (str(module.absolute()), token):
                raise WatzError(
                    f"This fleet's keys are in the token {hsm.token!r} of {hsm.module}."
                )
        elif is_new:
            keys.offline.mkdir(mode=0o700, exist_ok=True)
            keys.store.choose_hsm(module, token)
        else:
            raise WatzError(f"{keys.folder} has keys made without an HSM. Give another folder.")
