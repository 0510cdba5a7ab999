import bz2

import pytest

from .programs import SOURCES, App, archive_of

SAMPLES = SOURCES / "bzip2"


@pytest.mark.parametrize("level", [1, 2, 3])
def test_bzip2_passes_its_own_tests(large, level):
    """As its Makefile does. Its author made the .bz2 files with a native build."""
    plain = (SAMPLES / f"sample{level}.ref").read_bytes()
    packed = (SAMPLES / f"sample{level}.bz2").read_bytes()

    assert App(large).output_of("bzip2", f"-{level}", stdin=plain) == packed
    assert App(large).output_of("bzip2", "-d", stdin=packed) == plain


def test_bzip2_of_several_blocks_is_identical_to_native(large):
    plain = (SAMPLES / "manual.ps").read_bytes()
    assert len(plain) > 900_000

    assert App(large).output_of("bzip2", "-9", stdin=plain) == bz2.compress(plain, 9)


def test_bzip2_replaces_a_file_in_the_volume(large):
    app = App(large)
    app.unpack(archive_of({"sample": SAMPLES / "sample1.ref"}))

    app.output_of("bzip2", "-1", "/sample")

    assert app.output_of("bzip2", "-dc", "/sample.bz2") == (SAMPLES / "sample1.ref").read_bytes()
    assert b"No such file" in app.run("bzip2", "-c", "/sample").stderr
