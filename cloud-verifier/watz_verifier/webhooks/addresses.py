"""Decides where a webhook may point, so that it is no way into the verifier's own network."""

import asyncio
import ipaddress
import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

import httpx

from watz_sdk.errors import WatzError

Network = IPv4Network | IPv6Network

_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Public by `is_global` in some Pythons, yet they lead inside: protocol use, 6to4, and Azure's host.
_SPECIAL = tuple(map(ipaddress.ip_network, ("192.0.0.0/24", "2002::/16", "168.63.129.16/32")))


def parse_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 65536:
            if url.userinfo:
                raise WatzError("A webhook's URL can't hold a password. Check its signature.")
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise WatzError("A webhook's URL must look like https://HOST/PATH.")


def check_address(
    address: IPv4Address | IPv6Address, scheme: str, listed: Sequence[Network]
) -> None:
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    if any(address in network for network in listed):
        return
    if (
        not address.is_global
        or address.is_multicast
        or any(address in network for network in _SPECIAL)
        or (address.version == 6 and address not in _GLOBAL_UNICAST)
    ):
        raise WatzError(
            f"{address} is a private address. An admin can list it with `watz webhook allow`."
        )
    if scheme != "https":
        raise WatzError("A webhook outside the listed networks must use https.")


async def permitted_addresses(url: httpx.URL, listed: Sequence[Network]) -> list[str]:
    """Call one of these, and not the name, whose answer could be another the second time."""
    found = await asyncio.get_running_loop().getaddrinfo(
        url.raw_host, None, type=socket.SOCK_STREAM
    )
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    for address in addresses:
        check_address(ipaddress.ip_address(address), url.scheme, listed)
    return addresses
