"""`watz rollout`"""

import argparse

from watz_sdk.cli.actions import Action, Actions, positive, print_listing, run_action
from watz_sdk.cli.rollout_options import add_wait_timeout, amount, wait
from watz_sdk.cli.rollout_progress import (
    STANDINGS,
    describe_failures,
    print_skipped,
    print_waves,
    summary,
)
from watz_sdk.client import Client, Json
from watz_sdk.terminal import print_json, printable

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`watz push`, `watz app` and `watz secret set --to` start rollouts."
    actions = Actions(parser)

    def add(name: str, action: Action, *, as_json: bool = False) -> argparse.ArgumentParser:
        command = actions.add(name, action, as_json=as_json)
        command.add_argument("rollout", metavar="ROLLOUT", type=positive, help="its number")
        return command

    listing = actions.add("list", _list, as_json=True)
    listing.add_argument("--app", metavar="NAME")
    listing.add_argument("--state", help="such as running or halted")
    add("show", _show, as_json=True)
    add("boards", _boards, as_json=True).add_argument("--standing", choices=(*STANDINGS, "skipped"))
    add_wait_timeout(add("wait", _wait))
    add("pause", _pause)
    resume = add("resume", _resume)
    resume.add_argument("--no-retry", action="store_true", help="leave failed boards as they are")
    resume.add_argument("--max-failures", metavar="N[%]", type=amount, help="a new threshold")
    add("approve", _approve).add_argument(
        "--force", action="store_true", help="end the wave now, whatever it waits for"
    )
    add("cancel", _cancel)
    add("rollback", _rollback)


def _list(client: Client, args: argparse.Namespace) -> None:
    """list rollouts, oldest first"""
    rollouts = client.latest("/v1/rollouts", None, {"app": args.app, "state": args.state})
    if not args.json:
        rollouts = [r | {"what": _what(r), "to": _to(r), "progress": summary(r)} for r in rollouts]
    print_listing(args, rollouts, "id", "app", "what", "to", "state", "progress", "created_at")


def _show(client: Client, args: argparse.Namespace) -> None:
    """show a rollout's waves, and its failures by cause"""
    rollout = client.rollout(args.rollout)
    if args.json:
        print_json(rollout)
        return
    print(printable(f"{rollout['app']}: {_what(rollout)}, to {_to(rollout)}"))
    _report(rollout)
    print_waves(rollout)
    print_skipped(rollout)
    for line in describe_failures(rollout):
        print(line)


def _boards(client: Client, args: argparse.Namespace) -> None:
    """list where each board of a rollout stands"""
    path = f"/v1/rollouts/{args.rollout}/boards"
    boards = client.pages(path, "after", {"standing": args.standing})
    print_listing(args, boards, "id", "name", "standing", "wave", "cause", "detail")


def _wait(client: Client, args: argparse.Namespace) -> None:
    """follow a rollout, and exit with 0 only if it finishes"""
    wait(client, client.rollout(args.rollout), args)


def _pause(client: Client, args: argparse.Namespace) -> None:
    """keep it from the boards that have not started it, until it is resumed"""
    _report(client.control_rollout(args.rollout, "pause"))


def _resume(client: Client, args: argparse.Namespace) -> None:
    """go on, and have the boards on which it failed try again"""
    options = {"retry": not args.no_retry, "max_failures": args.max_failures}
    _report(client.control_rollout(args.rollout, "resume", **options))


def _approve(client: Client, args: argparse.Namespace) -> None:
    """start the next wave"""
    _report(client.control_rollout(args.rollout, "approve", force=args.force))


def _cancel(client: Client, args: argparse.Namespace) -> None:
    """end it; boards that have started it keep it"""
    _report(client.control_rollout(args.rollout, "cancel"))


def _rollback(client: Client, args: argparse.Namespace) -> None:
    """undo it on every board; one that did not have the app loses it"""
    _report(client.control_rollout(args.rollout, "rollback"))


def _report(rollout: Json) -> None:
    state = rollout["state"].replace("_", " ")
    line = f"Rollout {rollout['id']} is {state} ({summary(rollout)}). {rollout['reason'] or ''}"
    print(line.strip())


def _what(rollout: Json) -> str:
    parts = [f"{name} version {version}" for name, version in rollout["secrets"].items()]
    if rollout["release"]:
        parts.insert(0, f"release {rollout['release'][:12]} (version {rollout['version']})")
    elif rollout["arguments"] is not None or rollout["variables"]:
        parts.insert(0, "new settings")
    return ", ".join(parts) or rollout["action"]


def _to(rollout: Json) -> str:
    labels = (f"{key}={value}" for key, value in rollout["labels"].items())
    return " ".join([rollout["target"] or "all", *labels])
