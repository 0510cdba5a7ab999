"""Puts a rollout's progress into words, and follows it to its outcome."""

import contextlib
import time

from watz_sdk.client import Client, Json, Unreachable
from watz_sdk.errors import WatzError
from watz_sdk.progress import Progress
from watz_sdk.terminal import print_table, printable, short_time

_POLL_SECONDS = 0.2
_OUTPUT_LINES = 10
STANDINGS = ("updated", "failed", "trial", "fetching", "waiting", "queued", "unreachable")


def summary(rollout: Json) -> str:
    counts, waves = rollout["counts"], len(rollout["waves"])
    text = ", ".join(f"{counts[name]} {name}" for name in STANDINGS if counts[name]) or "no boards"
    if waves > 1:
        text = f"wave {rollout['wave']} of {waves}: {text}"
    match rollout["waiting_for"]:
        case "soak":
            return f"{text}; soaking until {short_time(rollout['soak_until'])}"
        case "approval":
            return f"{text}; waiting for `watz rollout approve {rollout['id']}`"
        case "window":
            return f"{text}; waiting for the maintenance window"
        case "rate":
            return f"{text}; held to {rollout['plan']['rate']} a minute"
    return text


def print_waves(progress: Json) -> None:
    columns = [name for name in STANDINGS if any(w["counts"][name] for w in progress["waves"])]
    print_table(
        ["WAVE", "BOARDS", *map(str.upper, columns)],
        ([w["number"], w["size"], *(w["counts"][n] for n in columns)] for w in progress["waves"]),
    )


def print_skipped(progress: Json) -> None:
    for skipped in progress["skipped"]:
        print(f"Skips {_boards(skipped)}. {printable(skipped['detail'])}")


def describe_failures(rollout: Json) -> list[str]:
    lines = []
    for group in rollout["failures"]:
        status = f"exit status {group['exit_status']}" if group["exit_status"] else ""
        cause = "" if group["cause"] == "exit_status" else group["cause"]
        outcome = ", ".join(filter(None, (cause, status, group["detail"])))
        lines.append(printable(f"Failed on {_boards(group)}: {outcome}"))
        last_output = group["output"].splitlines()[-_OUTPUT_LINES:]
        lines += [f"  | {printable(line)}" for line in last_output]
    return lines


def wait_for(client: Client, rollout: Json, timeout: int | None) -> None:
    """Return only if it finishes."""
    started, number = time.monotonic(), rollout["id"]
    with Progress() as progress:
        while True:
            counts = rollout["counts"]
            progress.update(
                counts["updated"] + counts["failed"], rollout["boards"], summary(rollout)
            )
            if rollout["state"] not in ("running", "paused"):
                break
            if timeout is not None and time.monotonic() - started >= timeout:
                raise WatzError(
                    f"After {timeout} s, rollout {number} has not finished ({summary(rollout)}). "
                    f"It is still {rollout['state']}; see `watz rollout boards {number}`."
                )
            time.sleep(_POLL_SECONDS)
            with contextlib.suppress(Unreachable):  # it may be back before the deadline
                rollout = client.rollout(number)
    failures = describe_failures(rollout)
    if rollout["state"] == "finished":
        print(*failures, f"Rollout {number} has finished.", sep="\n")
        return
    outcome = f"Rollout {number} is {rollout['state'].replace('_', ' ')}. {rollout['reason'] or ''}"
    advice = f"See `watz rollout show {number}` and `watz logs {rollout['app']}`."
    raise WatzError("\n".join([outcome.strip(), *failures, advice]))


def _boards(group: Json) -> str:
    names = [printable(board["name"] or board["id"]) for board in group["examples"]]
    if others := group["boards"] - len(names):
        names.append(f"{others} more")
    return f"{group['boards']} board{'s' * (group['boards'] != 1)} ({', '.join(names)})"
