"""`watz provision rotate`"""

import argparse
from pathlib import Path

from watz_provisioning.dev_fleet import default_home
from watz_provisioning.fleet_keys import FleetKeys
from watz_provisioning.rotation import KINDS, STEPS, next_step, rotate
from watz_provisioning.services import Services
from watz_sdk.client import Client
from watz_sdk.errors import WatzError

# What must have caught up before a step, by its field in the verifier's report on keys.
_WAITS_FOR = {
    ("signing", "activate"): ("boards_behind",),
    ("signing", "finish"): ("boards_behind", "bundles_to_sign"),
    ("storage", "finish"): ("keys_to_wrap",),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("step", choices=STEPS)
    parser.add_argument("--keys", metavar="DIR", type=Path, help="(default: the dev fleet's)")
    parser.add_argument(
        "--force", action="store_true", help="do not ask the verifier whether it has caught up"
    )


def run(args: argparse.Namespace) -> None:
    services = None if args.keys else Services(default_home())
    keys = services.keys if services else FleetKeys(args.keys)
    if args.step != STEPS[0] and args.step == next_step(keys, args.kind) and not args.force:
        with services.client() if services else Client.from_environment() as client:
            _check_caught_up(client, keys, _WAITS_FOR.get((args.kind, args.step), ()))
    rotate(keys, args.kind, args.step)
    if services:
        services.broker.reload(keys)
    else:
        print(f"Copy {keys.online} to every replica, which takes it up by itself.")
    if args.kind == "tls" and args.step != "prepare":
        verb = "Reload" if args.step == "activate" else "To stop trusting the old, restart"
        print(f"{verb} Mosquitto with the new files.")
    if args.step != STEPS[-1]:
        print(f"Next: watz provision rotate {args.kind} {next_step(keys, args.kind)}")


def _check_caught_up(client: Client, keys: FleetKeys, counts: tuple[str, ...]) -> None:
    report = client.call("GET", "/v1/keys")
    if report["replicas"] != [keys.fingerprint]:
        raise WatzError(
            "Not every replica uses the keys from the step before yet. "
            f"Copy {keys.online} to them, and try again in a few seconds."
        )
    if waiting := [f"{report[name]} {name.replace('_', ' ')}" for name in counts if report[name]]:
        raise WatzError(f"The verifier has {' and '.join(waiting)}. Try again later, or --force.")
