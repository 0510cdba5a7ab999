"""`watz provision enrol`"""

import argparse
import sys
from pathlib import Path

from watz_provisioning.cli.provision.line import add_line, open_line
from watz_provisioning.factory.board_list import add_board
from watz_provisioning.factory.label import label_svg, qr_code
from watz_provisioning.factory.station import admit
from watz_sdk.formats.reference_values import read_reference_values
from watz_sdk.private_files import write_private


def configure(parser: argparse.ArgumentParser) -> None:
    add_line(parser)
    parser.add_argument(
        "--firmware", metavar="FILE", type=Path, required=True, help="its reference-values.json"
    )
    parser.add_argument("--list", metavar="FILE", type=Path, required=True, help="the CSV file")
    parser.add_argument("--name")
    parser.add_argument("--group")
    parser.add_argument("--labels", metavar="DIR", type=Path, help="(default: labels, by the list)")
    parser.add_argument(
        "--development", action="store_true", help="take emulated and unfused boards too"
    )


def run(args: argparse.Namespace) -> None:
    expected = read_reference_values(args.firmware)
    with open_line(args) as link:
        evidence = admit(link, expected, development=args.development)
    device_id = evidence.device_id
    # The row comes first, so that no board has a label and no row.
    row, is_new = add_board(args.list, evidence.attestation_key, args.name, args.group)
    label = (args.labels or args.list.parent / "labels") / f"{device_id}.svg"
    label.parent.mkdir(parents=True, exist_ok=True)
    write_private(label, label_svg(device_id, expected.board, row.name))
    label.chmod(0o644)
    if sys.stdout.isatty():
        qr_code(device_id).terminal(compact=True)
    print(f"{device_id} {'is now' if is_new else 'was already'} on line {row.line} of {args.list}.")
    print(f"Its label is {label}.")
