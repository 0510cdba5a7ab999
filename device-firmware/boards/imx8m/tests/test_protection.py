"""What the i.MX 8M port makes of the chip's registers. The values are ours, not a board's."""

import ctypes
from ctypes import c_bool, c_uint16, c_uint32, c_uint64

import pytest

from watz_sdk.paths import built

GIB, MIB = 1 << 30, 1 << 20
SECURE, ALL = 0xC << 28, 0xF << 28


class Region(ctypes.Structure):
    _fields_ = (("base", c_uint64), ("attributes", c_uint32))


class Guards(ctypes.Structure):
    _fields_ = (
        ("gpr10", c_uint32),
        ("lockdown_range", c_uint32),
        ("lockdown_select", c_uint32),
        ("region_count", c_uint32),
        ("regions", Region * 16),
        ("tzasc_slot", c_uint16),
        ("csu_slot", c_uint16),
        ("masters_held", c_uint64),
    )


def region(base, size, access, without=0, enabled=True):
    return Region(base, access | without << 8 | (size.bit_length() - 2) << 1 | enabled)


REGIONS = {
    0: Region(0, SECURE),
    1: region(0, 4 * GIB, ALL, without=0b11000000),
    2: region(GIB, 256 * MIB, SECURE),
}
REGISTERS = {
    "gpr10": 0x30003,
    "lockdown_range": 0x8000000F,
    "lockdown_select": 1,
    "region_count": 16,
    "tzasc_slot": 0x122,
    "csu_slot": 0x122,
    "masters_held": 0xFFFE,
}


def judge(name, *arguments):
    function = getattr(ctypes.CDLL(str(built("imx8mq/protection.so"))), name)
    function.restype = c_bool
    return function(*arguments)


def is_protected(regions=(), secure_start=GIB, **registers):
    guards = Guards(**REGISTERS | registers)
    for number, value in (REGIONS | dict(regions)).items():
        guards.regions[number] = value
    plan = (c_uint64 * 4)(3 * GIB, secure_start, 256 * MIB, 0xFFFE)
    return judge("imx8m_is_memory_protected", ctypes.byref(guards), plan)


@pytest.mark.parametrize(
    "regions",
    [
        {},
        {3: region(GIB, 32 * 1024, ALL, enabled=False)},
        {3: region(GIB + 256 * MIB, 2 * MIB, ALL)},
        {2: region(GIB, 128 * MIB, SECURE), 9: region(GIB, 512 * MIB, SECURE, without=0b11110011)},
    ],
)
def test_secure_memory_behind_locked_guards_is_protected(regions):
    assert is_protected(regions)


WAYS_IN = {
    "TZASC bypassed": {"gpr10": 0x10000},
    "bypass not locked": {"gpr10": 1},
    "regions not locked": {"lockdown_range": 0xF},
    "region 0 not locked": {"lockdown_range": 0x8000000E},
    "lock not locked": {"lockdown_select": 0},
    "TZASC locked open": {"tzasc_slot": 0x1FF},
    "TZASC slot not locked": {"tzasc_slot": 0x22},
    "CSU open": {"csu_slot": 0x1BB},
    "a secure DMA master": {"masters_held": 0xFFFA},
    "alias through region 0": {"regions": {0: Region(0, ALL)}},
    "alias past DRAM": {"regions": {1: region(0, 4 * GIB, ALL, without=0b10000000)}},
    "secure region off": {"regions": {2: region(GIB, 256 * MIB, SECURE, enabled=False)}},
    "secure region short": {"regions": {2: region(GIB, 128 * MIB, SECURE)}},
    "secure region with a hole": {"regions": {2: region(GIB, 256 * MIB, SECURE, without=8)}},
    "secure region readable": {"regions": {2: region(GIB, 256 * MIB, SECURE | 2 << 28)}},
    "secure region writable": {"regions": {2: region(GIB, 256 * MIB, SECURE | 1 << 28)}},
    "last page open": {"regions": {15: region(GIB + 256 * MIB - 32768, 32768, ALL, without=0x7F)}},
    "misaligned region": {"regions": {3: region(GIB + 384 * MIB, 512 * MIB, ALL)}},
    "secure memory past DRAM": {"secure_start": 3 * GIB},
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_any_way_in_makes_memory_unprotected(way):
    assert not is_protected(**WAYS_IN[way])


def test_boot_is_secure_only_on_a_closed_chip_in_a_trusted_state():
    secure = [bits for bits in range(128) if judge("imx8m_is_boot_secure", bits << 8)]
    assert secure == [0x3D, 0x3F]
