"""Replaces a fleet's keys in three steps, so that old and new overlap wherever they are checked.

`prepare` makes the new keys known, `activate` puts them to use, and `finish` drops the old ones.
Each step writes its files into `pending/` and then moves them into place, so one that was
interrupted is completed by the next command.
"""

import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

from watz_provisioning import certificates
from watz_provisioning.fleet_keys import GATEWAY_NAME, FleetKeys, authority_name, load_key
from watz_provisioning.key_store import private_pem
from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.keys import new_key, point_of
from watz_sdk.private_files import locked, write_private

STEPS = ("prepare", "activate", "finish")
# New contents by path below the keys' folder. Empty contents remove the file.
Files = dict[str, bytes]


def next_step(keys: FleetKeys, kind: str) -> str:
    marker = _marker(keys.folder, kind)
    return marker.read_text() if marker.exists() else STEPS[0]


def rotate(keys: FleetKeys, kind: str, step: str) -> None:
    if not keys.online.is_dir():
        raise WatzError(f"There are no keys in {keys.folder}. Give the fleet's folder with --keys.")
    with locked(keys.folder):
        _complete(keys.folder)
        if step != (expected := next_step(keys, kind)):
            raise WatzError(f"The next step for the {kind} keys is `{expected}`, not `{step}`.")
        files = KINDS[kind](keys, step)
        following = "".join(STEPS[STEPS.index(step) + 1 :][:1])
        files[_marker(Path(), kind).name] = following.encode()
        _stage(keys.folder, files)
        _complete(keys.folder)


def _signing(keys: FleetKeys, step: str) -> Files:
    listed = KeyList.verify(keys.key_list, keys.fleet_root_point)
    points = {"release": list(listed.release_keys), "verifier": list(listed.verifier_keys)}
    points["publish"] = list(listed.publish_keys)
    files: Files = {}
    if step == "activate":  # boards may hold publications for it for as long as they are offline
        files["online/publish.old.key"] = _read(keys, "online/publish.key")
    for role, listing in points.items():  # the first of each is the one in use
        waiting = f"offline/{role}.next.key"
        if step == "prepare":
            key = new_key()
            files[waiting] = private_pem(key)
            listing.append(point_of(key))
        elif step == "activate":
            files |= {f"online/{role}.key": _read(keys, waiting), waiting: b""}
            listing.reverse()
        else:
            del listing[1:]
    signed = KeyList(listed.serial + 1, *points.values()).sign(keys.fleet_root_key)
    return files | {"online/key-list.cose": signed}


def _storage(keys: FleetKeys, step: str) -> Files:
    current, waiting, old = (f"online/key-encryption{age}.key" for age in ("", ".next", ".old"))
    if step == "prepare":
        return {waiting: secrets.token_bytes(32)}
    if step == "activate":
        return {old: _read(keys, current), current: _read(keys, waiting), waiting: b""}
    # Backups need it, and so does the database if this step was forced too soon.
    key = _read(keys, old)
    return {f"offline/key-encryption.{sha256(key)[:4].hex()}.key": key, old: b""}


def _tls(keys: FleetKeys, step: str) -> Files:
    # What boards and the gateway trust of the broker, and what the broker trusts of each.
    trusted = {
        "server": "online/server-authorities.crt",
        "client": "online/board-authorities.crt",
        "gateway": "online/gateway-authorities.crt",
    }
    if step == "finish":
        return {name: _read(keys, f"online/{r}-authority.crt") for r, name in trusted.items()}
    if step == "prepare":
        files: Files = {}
        for role, name in trusted.items():
            files |= _new_authority(f"{role}-authority")
            files[name] = _read(keys, name) + files[f"offline/{role}-authority.next.crt"]
        return files

    files = _succeed(keys, "server-authority", "offline")
    files |= _succeed(keys, "client-authority", "online")
    files |= _new_gateway(keys)
    issuer = (
        files["online/server-authority.crt"],
        load_key(keys.offline / "server-authority.next.key"),
    )
    for server in ("https", "broker"):
        key, hosts = new_key(), certificates.hosts_of(_read(keys, f"online/{server}.crt"))
        leaf = certificates.server_certificate(key, hosts, *issuer)
        files[f"online/{server}.key"] = private_pem(key)
        files[f"online/{server}.crt"] = leaf + files["online/server-authority.chain"]
    return files


def _new_gateway(keys: FleetKeys) -> Files:
    files, key = _succeed(keys, "gateway-authority", "offline"), new_key()
    signer = load_key(keys.offline / "gateway-authority.next.key")
    authority = files["online/gateway-authority.crt"]
    leaf = certificates.client_certificate(key, GATEWAY_NAME, authority, signer)
    return files | {
        "online/gateway.key": private_pem(key),
        "online/gateway.crt": leaf + files["online/gateway-authority.chain"],
    }


def _new_authority(role: str) -> Files:
    key = new_key()
    certificate = certificates.authority_certificate(key, authority_name(role, key))
    return {f"offline/{role}.next.key": private_pem(key), f"offline/{role}.next.crt": certificate}


def _succeed(keys: FleetKeys, role: str, key_place: str) -> Files:
    """The old authority's last act is to vouch for the new, for images that know only the old."""
    new, chain = f"offline/{role}.next", f"online/{role}.chain"
    key = load_key(keys.folder / f"{new}.key")
    old = _read(keys, f"online/{role}.crt"), load_key(keys.folder / key_place / f"{role}.key")
    earlier = _read(keys, chain) if (keys.folder / chain).exists() else b""
    return {
        chain: certificates.cross_certificate(key, authority_name(role, key), *old) + earlier,
        f"online/{role}.crt": _read(keys, f"{new}.crt"),
        f"{key_place}/{role}.key": private_pem(key),
        f"{new}.key": b"",
        f"{new}.crt": b"",
    }


KINDS: dict[str, Callable[[FleetKeys, str], Files]] = {
    "signing": _signing,
    "tls": _tls,
    "storage": _storage,
}


def _marker(folder: Path, kind: str) -> Path:
    return folder / f"next-{kind}-step"


def _read(keys: FleetKeys, name: str) -> bytes:
    return (keys.folder / name).read_bytes()


def _stage(folder: Path, files: Files) -> None:
    draft = folder / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files.items():
        (draft / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(draft / name, content)
    draft.rename(folder / "pending")


def _complete(folder: Path) -> None:
    pending = folder / "pending"
    if not pending.exists():
        return
    files = [path for path in pending.rglob("*") if path.is_file()]
    # Old keys are set aside first and removals come last, so no key in use is ever missing.
    for path in sorted(files, key=lambda path: (not path.stat().st_size, ".old" not in path.name)):
        target = folder / path.relative_to(pending)
        if path.stat().st_size:
            path.replace(target)
        else:
            target.unlink(missing_ok=True)
    shutil.rmtree(pending)
