"""Named streams on the host port."""

import os

import pytest

from .harness import finish, program

EISDIR, ENODEV, ENOENT, ENOTCAPABLE = (f"error {number}" for number in (31, 43, 44, 76))


@pytest.fixture(scope="module")
def streams():
    return program("streams")


def test_stream_needs_both_the_manifest_and_the_boards_settings(host, streams, tmp_path):
    for name in ("mine", "anyones"):
        (tmp_path / name).write_text(name)
    cases = {
        "both": ({"app": "mine", "*": "anyones"}, "mine"),
        "shared": ({"*": "anyones"}, "anyones"),
        "device": ({"app": "/dev/zero"}, "\0" * 16),
        "anothers": ({"other": "mine"}, ENODEV),
        "unbound": ({}, ENODEV),
        "missing": ({"app": "missing"}, ENOENT),
        "folder": ({"app": "."}, EISDIR),
        "unlisted": ({"app": "mine"}, ENOTCAPABLE),
    }
    for name, (files, _) in cases.items():
        host.settings |= {f"stream {app}.{name}": tmp_path / file for app, file in files.items()}
    host.allow(streams=tuple(name for name in cases if name != "unlisted"))
    expected = "".join(f"{line}\n" for _, line in cases.values())
    assert host.run(streams, "show", *cases, app="app") == (0, expected, "")


def test_fifo_waits_for_each_writer(host, streams, tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    host.settings["stream *.sensor"] = fifo
    host.allow(streams=("sensor",))
    assert host.run(streams, "empty", "sensor") == (0, "", "")
    process = host.start(streams, "show", "sensor", "sensor")
    for reading in (b"first", b"second"):
        fifo.write_bytes(reading)
        assert process.stdout.readline() == reading + b"\n"
    assert finish(process) == (0, "", "")
