"""What the rollouts of one app that have reached a board add up to. No I/O.

They apply in the order in which they were made, so the later one wins. One with a release starts
afresh; any other changes what it finds. The versions of secrets carry over to later releases.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from watz_sdk.sizes import format_size
from watz_verifier.rollouts.models import Action, Obstacle, State

Settings = tuple[bytes, tuple[str, ...], frozenset[str]]  # a release, arguments and environment


@dataclass(frozen=True)
class Offer:
    """What a rollout asks of a board."""

    id: int
    app: str
    action: Action
    release: bytes | None
    arguments: Sequence[str] | None
    environment: Sequence[str]  # NAME=value sets a variable, and NAME removes it
    secrets: Mapping[str, int]
    ties: Mapping[str, Sequence[str]]  # the only releases, in hex, that understand a secret
    by_operator: bool
    labels: Mapping[str, str]
    state: State
    is_open: bool  # to every board of its target, and not only to those that it has let in

    def suits(self, secret: str, release: bytes) -> bool:
        return secret not in self.ties or release.hex() in self.ties[secret]


class ReleaseFacts(NamedTuple):
    version: int
    vetted: bool
    retired: bool
    initial_memory: int
    bundle_sizes: Mapping[str, int]  # by target


@dataclass(frozen=True)
class AppPolicy:
    guarded: bool
    minimum_version: int
    releases: Mapping[bytes, ReleaseFacts]
    vetted_settings: frozenset[Settings]

    @property
    def largest_bundle(self) -> int:
        return max((n for r in self.releases.values() for n in r.bundle_sizes.values()), default=0)

    def is_strict_on(self, host: "Host") -> bool:
        """Whether only vetted launches may run there."""
        return self.guarded or host.protected

    def bars(self, release: bytes) -> bool:
        facts = self.releases[release]
        return facts.retired or facts.version < self.minimum_version


class Host(NamedTuple):
    """A board, as far as it decides what may run there. It has yet to report what is 0 or empty."""

    protected: bool
    target: str
    secure_memory: int
    free_disk: int


class Misfit(NamedTuple):
    cause: Obstacle
    detail: str


@dataclass(frozen=True)
class Launch:
    rollouts: tuple[int, ...]  # those that have a part in it
    release: bytes | None = None  # None if the app is not there
    arguments: tuple[str, ...] = ()
    environment: tuple[str, ...] = ()
    run: bool = True
    vetted: bool = False  # an operator has approved the arguments and environment
    secrets: tuple[tuple[str, tuple[int, int]], ...] = ()  # each a version, and its rollout


ABSENT = Misfit("absent", "The board does not have the app.")
SUPERSEDED = Misfit("superseded", "A later rollout has the board.")
WITHDRAWN = Misfit("withdrawn", "The release or the rollout was withdrawn.")
STOPPED = Misfit("stopped", "The app is stopped there, and has the change when it is restarted.")
_UNVETTED = Misfit("unvetted", "The board is given only what an operator has approved.")


def compose(
    chain: Sequence[Offer], policy: AppPolicy, host: Host, installed: frozenset[int]
) -> tuple[Launch, dict[int, Misfit]]:
    """Also says why a rollout was left out. Those `installed` have shown that they fit."""
    launch, left_out = Launch(()), {}
    for offer in chain:
        found = _apply(offer, launch, policy, strict=policy.is_strict_on(host))
        if offer.release and offer.id not in installed:
            found = _misfit(policy.releases[offer.release], host) or found
        if isinstance(found, Misfit):
            left_out[offer.id] = found
        else:
            launch = found
    # A secret that came with a release is for that release, and falls with it.
    givers = [offer for offer in chain if not (offer.release and offer.id in left_out)]
    return _with_secrets(launch, givers), left_out


def with_variables(environment: Sequence[str], changes: Sequence[str]) -> tuple[str, ...]:
    variables = {text.partition("=")[0]: text for text in (*environment, *changes)}
    return tuple(text for text in variables.values() if "=" in text)


def _apply(offer: Offer, before: Launch, policy: AppPolicy, *, strict: bool) -> Launch | Misfit:
    if offer.release:
        before = Launch((), offer.release, vetted=True)
    if not (release := before.release):
        return ABSENT
    if unsuited := [name for name in offer.secrets if not offer.suits(name, release)]:
        return Misfit("secret", f"That version of {unsuited[0]} is tied to other releases.")
    undoes_stop = offer.action == "restart" and not before.run
    if strict and not offer.by_operator and (undoes_stop or offer.action in ("stop", "remove")):
        return _UNVETTED
    if offer.action == "remove":
        return Launch((offer.id,))

    arguments = before.arguments if offer.arguments is None else tuple(offer.arguments)
    environment = with_variables(before.environment, offer.environment)
    is_same = (arguments, environment) == (before.arguments, before.environment)
    vetted = (release, arguments, frozenset(environment)) in policy.vetted_settings or (
        before.vetted and not offer.release and (offer.by_operator or is_same)
    )
    if strict and not (vetted and policy.releases[release].vetted):
        return _UNVETTED
    run = before.run if offer.action == "run" else offer.action == "restart"
    return Launch((*before.rollouts, offer.id), release, arguments, environment, run, vetted)


def _misfit(release: ReleaseFacts, host: Host) -> Misfit | None:
    if host.target and host.target not in release.bundle_sizes:
        built = ", ".join(sorted(release.bundle_sizes))
        return Misfit("target", f"It is compiled for {built}, which is not the board's runtime.")
    size = release.bundle_sizes.get(host.target) or max(release.bundle_sizes.values(), default=0)
    if 0 < host.secure_memory < (needed := release.initial_memory + size):
        return Misfit("memory", f"It needs {format_size(needed)} of secure memory to start.")
    if 0 < host.free_disk < size:
        return Misfit("disk", f"It needs {format_size(size)} of free disk.")
    return None


def _with_secrets(launch: Launch, chain: Sequence[Offer]) -> Launch:
    if not (release := launch.release):
        return launch
    latest = {name: o for o in chain for name in o.secrets if o.suits(name, release)}
    pins = ((name, (offer.secrets[name], offer.id)) for name, offer in latest.items())
    rollouts = {*launch.rollouts, *(offer.id for offer in latest.values())}
    return replace(launch, rollouts=tuple(sorted(rollouts)), secrets=tuple(sorted(pins)))
