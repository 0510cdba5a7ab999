"""The network addresses of watz.toml, checked as a board will check them."""

import ipaddress
import re

from watz_sdk.errors import WatzError

_ADDRESS = re.compile(r"(?:tcp|udp)://(?:([A-Za-z0-9.-]+)|\[([0-9A-Fa-f:.]+)\]):([0-9]{1,5})")


def check_address(address: str, *, listens: bool) -> None:
    match = _ADDRESS.fullmatch(address)
    if not match or not 1 <= int(match[3]) <= 65535 or (match[2] and not _is_ip(match[2])):
        raise WatzError(
            f"{address!r} is not an address. Write tcp://HOST:PORT or udp://HOST:PORT, with an "
            "IPv6 host in brackets and a port from 1 to 65535."
        )
    if listens and not _is_ip(match[1] or match[2]):
        raise WatzError(
            f"{address!r} names a host. Listen on an IP address, such as 127.0.0.1 or 0.0.0.0."
        )


def _is_ip(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
