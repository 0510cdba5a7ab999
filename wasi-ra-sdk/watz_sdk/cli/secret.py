"""`watz secret`"""

import argparse

from watz_sdk.cli.actions import Actions, input_file, positive, print_listing, run_action
from watz_sdk.cli.release import whole_id
from watz_sdk.cli.rollout_options import add_rollout_options, duration, request_of, start
from watz_sdk.client import Client, Json
from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import check_name

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "WASI-RA receives the secret called `default`."
    actions = Actions(parser)
    setting = actions.add("set", _set, "app", "name", "file")
    setting.add_argument(
        "--group",
        action="append",
        default=[],
        help="grant it only on this group's boards, or on `all`; may be repeated "
        "(default: as before, which at first is all)",
    )
    setting.add_argument(
        "--release",
        action="append",
        default=[],
        help="with --to: only this release understands the new version; repeatable",
    )
    setting.add_argument(
        "--lease",
        metavar="TIME",
        type=duration,
        help="how long the app may run without attesting, such as 24h (default: as before)",
    )
    add_rollout_options(setting, required=False)
    actions.add("list", _list, "app", as_json=True)
    grant = actions.add("grant", _grant, "app", "name")
    grant.add_argument("groups", metavar="GROUP", nargs="*", help="or `all`; none withdraws it")
    for action in (setting, grant):
        action.add_argument(
            "--unvetted", action="store_true", help="also to what only a developer has approved"
        )
    actions.add("lease", _lease, "app", "name").add_argument(
        "time", metavar="TIME", type=duration, help="of running, such as 24h or 30d"
    )
    actions.add("unlease", _unlease, "app", "name")
    actions.add("leases", _leases, "app", as_json=True)
    actions.add("use", _use, "app", "name").add_argument(
        "version", metavar="VERSION", type=positive
    )
    receipts = actions.add("receipts", _receipts, "app", "name", as_json=True)
    receipts.add_argument("--count", action="store_true", help="only how many have each version")
    actions.add("delete", _delete, "app", "name")


def _set(client: Client, args: argparse.Namespace) -> None:
    """store a secret's new version, for all boards or to roll out; `-` is standard input"""
    file, request = input_file(args.file), request_of(args)
    if args.dry_run:
        raise WatzError(
            "A secret is stored before it is rolled out, so there is no dry run. "
            "`watz app set --secret NAME=VERSION` has one."
        )
    if not args.to and (request["plan"] or request["labels"] or args.release or args.wait):
        raise WatzError("Those options are for a rollout. Say with --to which boards it is for.")
    if args.lease is not None:  # first, so that no board gets the new version without it
        client.call("PUT", _lease_path(args), {"seconds": args.lease})
    if args.to:
        releases = [whole_id(client, args.app, release) for release in args.release]
        options = {"group": args.group, "unvetted": args.unvetted, "release": releases}
        version = max(client.send("PUT", _path(args), file, staged=True, **options)["versions"])
        print(f"Stored version {version} of {args.name}. Only a rollout gives it to boards.")
        start(client, args, secrets={args.name: version})
    elif args.unvetted:
        _report(client.send("PUT", _path(args), file, group=args.group, unvetted=True))
    else:
        _report(client.set_secret(args.app, args.name, file, args.group))


def _list(client: Client, args: argparse.Namespace) -> None:
    """list an app's secrets, without their contents"""
    secrets = client.secrets(args.app)
    shown = secrets if args.json else [s | {"granted_on": _boards(s)} for s in secrets]
    columns = ("name", "version", "versions", "size", "granted_on", "unvetted", "created_at")
    print_listing(args, shown, *columns)


def _grant(client: Client, args: argparse.Namespace) -> None:
    """say which boards receive a secret"""
    grant = {"groups": args.groups, "unvetted": args.unvetted}
    _report(client.call("PUT", f"{_path(args)}/grant", grant))


def _lease(client: Client, args: argparse.Namespace) -> None:
    """limit how long an app that has the secret may run without attesting again"""
    if args.name not in (secret["name"] for secret in client.secrets(args.app)):
        raise WatzError(f"{args.app} has no secret called {args.name}. Set it with --lease.")
    client.call("PUT", _lease_path(args), {"seconds": args.time})
    print(
        f"Secret {args.name} of {args.app} has a lease of {args.time} s. A board takes it up when "
        f"the app next attests: `watz app restart {args.app} --to all` has it do so now."
    )


def _unlease(client: Client, args: argparse.Namespace) -> None:
    """lift a lease, so that boards may keep the secret without attesting"""
    client.call("DELETE", _lease_path(args))
    print(f"Lifted the lease on secret {args.name} of {args.app}.")


def _leases(client: Client, args: argparse.Namespace) -> None:
    """list an app's leases, also those of deleted secrets"""
    check_name(args.app, "app name")
    print_listing(args, client.call("GET", f"/v1/apps/{args.app}/leases"), "secret", "seconds")


def _use(client: Client, args: argparse.Namespace) -> None:
    """have boards receive another version that is kept"""
    _report(client.call("POST", f"{_path(args)}/versions/{args.version}/use"))


def _receipts(client: Client, args: argparse.Namespace) -> None:
    """list the version that each board was last sent"""
    if args.count:
        print_listing(args, client.call("GET", f"{_path(args)}/receipt-count"), "version", "boards")
    else:
        receipts = client.pages(f"{_path(args)}/receipts", "after")
        print_listing(args, receipts, "id", "name", "group", "version", "time")


def _delete(client: Client, args: argparse.Namespace) -> None:
    """destroy every version of a secret"""
    client.call("DELETE", _path(args))
    print(f"Deleted secret {args.name} of {args.app}.")


def _path(args: argparse.Namespace) -> str:
    check_name(args.app, "app name")
    check_name(args.name, "secret name")
    return f"/v1/secrets/{args.app}/{args.name}"


def _lease_path(args: argparse.Namespace) -> str:
    check_name(args.app, "app name")
    check_name(args.name, "secret name")
    return f"/v1/apps/{args.app}/leases/{args.name}"


def _report(secret: Json) -> None:
    print(
        f"Secret {secret['name']} of {secret['app']} is at version {secret['version']}: "
        f"{secret['size']} bytes, granted on {_boards(secret)}."
    )


def _boards(secret: Json) -> str:
    return "all boards" if secret["groups"] is None else ", ".join(secret["groups"]) or "no board"
