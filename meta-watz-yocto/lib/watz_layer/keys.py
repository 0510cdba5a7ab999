"""Decides whether a key folder of `watz provision init` may go into a build."""

from pathlib import Path

PROFILES = ("production", "factory", "development")
FLEET_ROOT = "online/fleet-root.point"
_POINT_SIZE = 65


def refusal(folder: str, profile: str, needed: list[str]) -> str | None:
    """Why the build must stop. `needed` are paths in the folder."""
    if profile not in PROFILES:
        return f"WATZ_PROFILE is {profile!r}. Set it to one of {', '.join(PROFILES)}."
    keys = Path(folder)
    if not keys.is_absolute():
        return "Set WATZ_KEYS_DIR to the absolute path of a folder from `watz provision init`."
    for path in (keys / name for name in needed):
        if not path.is_file() or path.stat().st_size == 0:
            return f"{path} is missing or empty. Make it with `watz provision init`, or restore it."
    if FLEET_ROOT in needed:
        point = (keys / FLEET_ROOT).read_bytes()
        if len(point) != _POINT_SIZE or point[0] != 4:
            return f"{keys / FLEET_ROOT} is not an uncompressed P-256 point. Restore it."

    for_development = (keys / "development").exists()
    if for_development and profile != "development":
        return f"{keys} holds development keys, which no {profile} build takes."
    # A closed board would boot it, and it has a root shell and records that can be rewound.
    if not for_development and profile == "development":
        return f"{keys} holds a real fleet's keys, which must never sign a development build."
    return None
