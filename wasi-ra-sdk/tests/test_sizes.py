import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from watz_sdk.errors import WatzError
from watz_sdk.sizes import format_size, parse_size


@pytest.mark.parametrize(
    ("text", "size"),
    [("64MiB", 64 << 20), (" 64 mib ", 64 << 20), ("1GiB", 1 << 30), ("3KiB", 3072), ("7", 7)],
)
def test_size_is_read(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["", "MiB", "64MB", "64M", "-1", "1.5MiB", "1,024", "9" * 5000])
def test_unclear_size_is_refused_with_an_example(text):
    with pytest.raises(WatzError, match="such as 64MiB"):
        parse_size(text)


def test_size_is_written_in_the_largest_exact_unit():
    sizes = (0, 1025, 1536 << 10, 16 << 20)
    assert list(map(format_size, sizes)) == ["0 B", "1025 B", "1536 KiB", "16 MiB"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(0, 1 << 20), st.integers(0, 40))
def test_size_round_trips(number, shift):
    assert parse_size(format_size(number << shift)) == number << shift
