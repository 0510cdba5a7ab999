"""A signed image's bill of materials, in CycloneDX 1.6."""

import datetime
import gzip
import json
import re
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote

from watz_sdk.errors import WatzError
from watz_sdk.formats.evidence import Firmware
from watz_sdk.formats.fields import sha256
from watz_sdk.paths import SOURCE_ROOT, built

Component = dict[str, object]

_BOARD_SOURCES = ("optee", "tfa", "uboot", "mbedtls", "tinycbor", "wamr")
_PACKAGE_URLS = {"debian": "pkg:generic/", "crates": "pkg:cargo/"}


def bill_of_materials(
    firmware: Firmware, files: Mapping[str, bytes], components: Iterable[Component]
) -> bytes:
    image = {"type": "firmware", "bom-ref": "image", "name": f"watz-{firmware.board}"}
    measured = [
        _component("firmware", "watz-optee-core", hashes=_hashes(firmware.optee_hash)),
        _component("application", "watz-ta", hashes=_hashes(firmware.ta_hash)),
    ]
    shipped = [_component("file", name, hashes=_hashes(sha256(files[name]))) for name in files]
    document = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid.uuid4().urn,
        "version": 1,
        "metadata": {
            "timestamp": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "component": image | {"version": str(firmware.version)},
        },
        "components": [*measured, *shipped, *components],
        # Code that a source bundles, as OP-TEE does mbedTLS, is not listed apart.
        "compositions": [{"aggregate": "incomplete", "assemblies": ["image"]}],
    }
    return json.dumps(document, indent=2).encode() + b"\n"


def emulated_board_components() -> list[Component]:
    return [
        *locked_sources(*_BOARD_SOURCES),
        *_debian_sources(built("board/kernel"), built("sysroot")),
    ]


def locked_sources(*names: str) -> list[Component]:
    rows = (line.split() for line in (SOURCE_ROOT / "sources.lock").read_text().splitlines())
    return [
        _component(
            "library",
            package,
            version=version,
            purl=f"{_PACKAGE_URLS[registry]}{package}@{quote(version, safe='')}",
            hashes=_hashes(bytes.fromhex(digest)),
        )
        for _, registry, package, version, digest, _ in (r for r in rows if r and r[0] in names)
    ]


def yocto_packages(manifest: Path) -> list[Component]:
    """An image's .manifest has a package, its architecture and its version on each line."""
    packages = set()
    for number, line in enumerate(manifest.read_text("utf-8-sig", "replace").splitlines(), 1):
        if len(words := line.split()) == 3:
            packages.add((words[0], words[2]))
        elif words:
            raise WatzError(f"Line {number} of {manifest} is not one of an image's .manifest.")
    return [_component("library", name, version=version) for name, version in sorted(packages)]


def _debian_sources(*roots: Path) -> list[Component]:
    """Unpacked packages leave no database, but each change log starts with its source's version."""
    sources = set()
    for log in (log for root in roots for log in root.glob("usr/share/doc/*/changelog.Debian.gz")):
        with gzip.open(log, "rt", encoding="utf-8") as lines:
            sources.update(re.findall(r"^(\S+) \((\S+)\)", lines.readline()))
    return [
        _component(
            "library",
            name,
            version=version,
            purl=f"pkg:deb/debian/{quote(name)}@{quote(version, safe=':')}?arch=source",
        )
        for name, version in sorted(sources)
    ]


def _component(kind: str, name: str, **details: object) -> Component:
    return {"type": kind, "name": name, **details}


def _hashes(digest: bytes) -> list[dict[str, str]]:
    return [{"alg": "SHA-256", "content": digest.hex()}]
