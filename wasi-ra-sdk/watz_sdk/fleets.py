"""Which verifier a command talks to: the one that variables name, or one that `watz login` kept."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import check_name
from watz_sdk.private_files import locked, write_private

_SET_UP = 'Use `watz login`, or for a local fleet `watz dev up` and `eval "$(watz dev env)"`.'
_DEFAULT = "default-fleet"


@dataclass(frozen=True)
class Fleet:
    url: str
    token: str | None = field(default=None, repr=False)
    authority: str | None = None  # the path of a PEM file


def chosen_fleet(*, signed_in: bool) -> Fleet:
    """A kept token goes only to the URL that it was kept with."""
    name, url, token, authority = (
        os.environ.get(f"WATZ_{key}") or None for key in ("FLEET", "URL", "TOKEN", "CA")
    )
    if name:
        kept = kept_fleet(name)
        if url and not same_url(url, kept.url):
            raise WatzError(f"WATZ_FLEET is at {kept.url}, but WATZ_URL is {url}. Unset one.")
    elif url and token:
        kept = Fleet(url)
    elif url:
        kept = next(
            (each for each in kept_fleets().values() if same_url(url, each.url)), Fleet(url)
        )
    elif (name := default_name()) and not token:
        kept = kept_fleet(name)
    else:
        raise WatzError(f"WATZ_URL is not set. {_SET_UP}")
    token = (token.strip() if token else kept.token) if signed_in else None
    if signed_in and token is None:
        raise WatzError(f"WATZ_TOKEN is not set, and none is kept for {kept.url}. {_SET_UP}")
    return Fleet(kept.url, token, authority or kept.authority)


def same_url(one: str, other: str) -> bool:
    return one.rstrip("/") == other.rstrip("/")


def kept_fleets() -> dict[str, Fleet]:
    """The default comes first."""
    default = default_name()
    return {name: kept_fleet(name) for name in sorted(kept_names(), key=lambda n: n != default)}


def kept_names() -> list[str]:
    return sorted(path.stem for path in _folder().glob("*.json"))


def kept_fleet(name: str) -> Fleet:
    path = _existing(name)
    if path.stat().st_mode & 0o077:
        raise WatzError(f"Others can use the token in {path}. Run: chmod 600 {path}")
    try:
        values = json.loads(path.read_bytes())
        url, token, authority = values["url"], values["token"], values["authority"]
        if all(isinstance(text, str) for text in (url, token, authority or "")):
            return Fleet(url, token, authority)
    except (ValueError, KeyError, TypeError):
        pass
    raise WatzError(f"{path} is damaged. Run `watz fleet forget {name}`, and log in again.")


def keep_fleet(name: str, fleet: Fleet) -> Path:
    """It also becomes the default."""
    path = _path(name)
    with locked(_folder()):
        write_private(path, json.dumps(asdict(fleet)).encode())
    set_default(name)
    return path


def forget_fleet(name: str) -> None:
    _existing(name).unlink()
    if default_name() == name:
        (_folder() / _DEFAULT).unlink()


def default_name() -> str | None:
    path = _folder() / _DEFAULT
    return path.read_text(errors="replace").strip() if path.exists() else None


def set_default(name: str) -> None:
    _existing(name)
    write_private(_folder() / _DEFAULT, name.encode())


def _existing(name: str) -> Path:
    if not (path := _path(name)).exists():
        raise WatzError(f"No fleet is kept as {name}. Run `watz login --fleet {name} --url URL`.")
    return path


def _path(name: str) -> Path:
    check_name(name, "fleet name")
    return _folder() / f"{name}.json"


def _folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "watz", "fleets")
