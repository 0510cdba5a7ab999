"""What passes a board's network card, from QEMU's capture of it."""

import struct
from pathlib import Path
from typing import NamedTuple

_FILE_HEADER, _RECORD = 24, struct.Struct("=4I")
_ETHERNET, _IPV4 = 14, b"\x08\x00"


class Packet(NamedTuple):
    time: float
    size: int  # of the whole Ethernet frame
    ports: tuple[int, ...]  # none unless it is IP


def capture_options(file: Path) -> list[str]:
    return ["-object", f"filter-dump,id=capture,netdev=net,file={file},maxlen=128"]


def read_packets(file: Path) -> list[Packet]:
    data, place, packets = file.read_bytes(), _FILE_HEADER, []
    while place + _RECORD.size <= len(data):
        seconds, microseconds, kept, size = _RECORD.unpack_from(data, place)
        frame = data[place + _RECORD.size : place + _RECORD.size + kept]
        place += _RECORD.size + kept
        ports: tuple[int, ...] = ()
        if len(frame) == kept and frame[12:_ETHERNET] == _IPV4:
            ports = struct.unpack_from("!2H", frame, _ETHERNET + 4 * (frame[_ETHERNET] & 15))
        packets.append(Packet(seconds + microseconds / 1e6, size, ports))
    return packets
