"""`watz fleet`"""

import argparse

from watz_sdk.fleets import default_name, forget_fleet, kept_fleets, set_default
from watz_sdk.terminal import print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", dest="action", required=True)
    listing = actions.add_parser("list", help="list the fleets that you have logged in to")
    listing.add_argument("--json", action="store_true")
    actions.add_parser("use", help="make one the default").add_argument("name", metavar="FLEET")
    actions.add_parser("forget", help="delete one's token here").add_argument(
        "name", metavar="FLEET"
    )


def run(args: argparse.Namespace) -> int:
    if args.action == "use":
        set_default(args.name)
        print(f"{args.name} is the default, where WATZ_URL and WATZ_FLEET are not set.")
    elif args.action == "forget":
        forget_fleet(args.name)
        print(f"Forgot {args.name}. Its token stays valid until it expires or is revoked.")
    else:
        rows = [(name, fleet.url, name == default_name()) for name, fleet in kept_fleets().items()]
        if args.json:
            print_json([dict(zip(("name", "url", "default"), row, strict=True)) for row in rows])
        else:
            marked = ((name, url, "yes" if chosen else "no") for name, url, chosen in rows)
            print_table(("NAME", "URL", "DEFAULT"), marked)
    return 0
