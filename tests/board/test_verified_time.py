"""An app can ask for a time that root cannot move forward."""

import time

from watz_sdk.formats.keys import new_key
from watz_sdk.formats.signed_time import answer_time_request

from .harness import c_app, flip


def ask(relay, bench):
    slug, nanoseconds = relay.run(bench, bench.documents(c_app("publisher"), "time")).split()
    return slug, int(nanoseconds)


def test_the_time_is_the_verifiers_whatever_the_boards_clock_says(relay, small):
    small.shell("date -s @$(($(date +%s) + 86400))")
    try:
        before = time.time_ns()
        slug, told = ask(relay, small)
        assert slug == "ok" and before <= told <= time.time_ns()
    finally:
        small.shell("date -s @$(($(date +%s) - 86400))")


def test_a_replayed_changed_or_forged_time_is_refused(relay, small):
    assert ask(relay, small)[0] == "ok"
    for change, refusal in (
        (lambda _: relay.seen[5][0], "replayed"),
        (lambda answer: flip(answer, -70), "bad_signature"),
        (lambda _: answer_time_request(relay.seen[4][-1], new_key(), 2**63), "unknown_signer"),
    ):
        relay.changes[5] = change
        assert ask(relay, small) == (refusal, 0)
