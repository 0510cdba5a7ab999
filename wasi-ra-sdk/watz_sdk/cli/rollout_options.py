"""The options of every command that starts a rollout."""

import argparse
import re

from watz_sdk.cli.actions import positive
from watz_sdk.cli.rollout_progress import print_skipped, print_waves, wait_for
from watz_sdk.client import Client, Json

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_PLAN = (
    *("waves", "soak", "rate", "approval", "window"),
    *("max_failures", "max_unreachable", "on_failure"),
)
_USUAL_WAIT = 300


def add_rollout_options(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("--to", metavar="all|GROUP|DEVICE", required=required)
    add_pairs(parser, "--label", "KEY=VALUE", "only the boards that have it; repeatable")
    parser.add_argument("--wait", action="store_true", help="exit with 0 only if it finishes")
    add_wait_timeout(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="show the waves and the boards that it won't fit"
    )
    add = parser.add_argument_group(
        "plan (default: one wave, rolled back at a failure)"
    ).add_argument
    add(
        "--waves",
        metavar="1,10%,50%",
        type=lambda text: [amount(word) for word in text.split(",")],
        help="how many boards have it after each wave; a last wave takes the rest",
    )
    add("--soak", metavar="TIME", type=duration, help="to wait after each wave, such as 30m")
    add("--rate", metavar="N", type=positive, help="the most boards a minute")
    add("--approval", action="store_const", const=True, help="before each further wave")
    add("--window", type=_window, help="when boards may begin: 'mon-fri 22:00-04:00 Europe/Zurich'")
    add("--max-failures", metavar="N[%]", type=amount, help="that it bears (default: 0)")
    add("--on-failure", choices=("rollback", "halt"), help="past that (default: rollback)")
    add(
        "--max-unreachable",
        metavar="N[%]",
        type=amount,
        help="boards that it may finish without (default: 10%%)",
    )
    add("--board-timeout", metavar="TIME", type=duration, help="for one board (default: 15m)")


def add_wait_timeout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        metavar="TIME",
        type=duration,
        help=f"of the wait (default: {_USUAL_WAIT} s; none with waves, soak, rate or window)",
    )


def add_settings(parser: argparse.ArgumentParser) -> None:
    add_pairs(parser, "--env", "NAME=VALUE", "repeatable")
    parser.add_argument("--unset", metavar="NAME", action="append", default=[], help="a variable")
    parser.add_argument(
        "--secret",
        metavar="NAME=VERSION",
        type=_secret_version,
        action="append",
        default=[],
        help="the version that these boards receive; repeatable",
    )


def add_pairs(parser: argparse.ArgumentParser, option: str, form: str, meaning: str) -> None:
    def pair(text: str) -> tuple[str, str]:
        name, equals, value = text.partition("=")
        if not name or not equals:
            raise argparse.ArgumentTypeError(f"{text!r} is not {form}")
        return name, value

    parser.add_argument(option, metavar=form, type=pair, action="append", default=[], help=meaning)


def settings_of(args: argparse.Namespace) -> Json:
    return {
        "arguments": args.app_arguments or None,
        "environment": dict.fromkeys(args.unset) | dict(args.env),
        "secrets": dict(args.secret),
    }


def request_of(args: argparse.Namespace, **what: object) -> Json:
    plan = {name: getattr(args, name) for name in _PLAN} | {"timeout": args.board_timeout}
    given = {name: value for name, value in plan.items() if value is not None}
    return {"app": args.app, "to": args.to, "labels": dict(args.label), "plan": given, **what}


def start(client: Client, args: argparse.Namespace, **what: object) -> None:
    request = request_of(args, **what)
    if args.dry_run:
        preview = client.call("POST", "/v1/rollout-preview", request)
        print_waves(preview)
        print_skipped(preview)
        return
    rollout = client.start_rollout(request)
    boards, waves = rollout["boards"], len(rollout["waves"])
    print(
        f"Started rollout {rollout['id']} of {args.app} to {boards} board{'s' * (boards != 1)}"
        + (f", in {waves} waves." if waves > 1 else ".")
    )
    print_skipped(rollout)
    if not boards:
        print("Boards that can take it later will get it.")
    elif args.wait:
        wait(client, rollout, args)


def wait(client: Client, rollout: Json, args: argparse.Namespace) -> None:
    is_staged = any(rollout["plan"][name] for name in ("waves", "soak", "rate", "window"))
    usual = None if is_staged else _USUAL_WAIT
    wait_for(client, rollout, usual if args.timeout is None else args.timeout)


def amount(text: str) -> str:
    if not re.fullmatch("[0-9]{1,9}%?", text := text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a whole number nor one with %")
    return text


def duration(text: str) -> int:
    if not (found := re.fullmatch("([0-9]{1,9}) ?([smhd]?)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90s, 30m, 2h or 1d")
    return int(found[1]) * _SECONDS[found[2]]


def _secret_version(text: str) -> tuple[str, int]:
    name, _, version = text.partition("=")
    return name, positive(version)


def _window(text: str) -> Json:
    day, clock = f"(?:{'|'.join(_DAYS)})", "([0-9]{1,2}:[0-9]{2})"
    days = f"{day}(?:-{day})?"
    pattern = f"(?:({days}(?:,{days})*) +)?{clock}-{clock}(?: +([!-~]+))?"
    if not (found := re.fullmatch(pattern, text.strip(), re.IGNORECASE | re.ASCII)):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not [DAYS] HH:MM-HH:MM [ZONE], such as 'mon-fri 22:00-04:00 UTC'"
        )
    chosen: set[int] = set()
    for span in (found[1] or "mon-sun").lower().split(","):
        first, last = _DAYS.index(span[:3]), _DAYS.index(span[-3:])
        chosen.update((first + later) % 7 for later in range((last - first) % 7 + 1))
    return {
        "days": [_DAYS[number] for number in sorted(chosen)],
        "start": found[2].zfill(5),
        "end": found[3].zfill(5),
        "zone": found[4] or "UTC",
    }
