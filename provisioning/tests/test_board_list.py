import io
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given, settings
from hypothesis import strategies as st

from watz_provisioning.factory.board_list import add_board
from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import device_id, point_of
from watz_verifier.devices.device_file import read_rows

POINTS = [point_of(ec.derive_private_key(n, ec.SECP256R1())) for n in range(1, 21)]
OLD, NEW = POINTS[:2]
SAVED = {
    "semicolons": "\ufeffName;Public Key;Group\r\nTür;{key};lab\r\n",
    "tabs, no last line end": "name\tpublic_key\nTür\t{key}",
    "old Mac": "public_key,name\r{key},Tür\r",
    "title, empty rows": 'Batch 7,,\n,,\nnote,name,public_key\n"a,\nb",Tür,{key}\n,,\n',
    "id as a number": "sep=,\nid,public_key,name\n1.23457E+31,{key},Tür\n",
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "boards.csv"


def imported(path):
    rows = list(read_rows(io.StringIO(path.read_text("utf-8-sig")))[1])
    assert not any(row.problem for row in rows)
    return [(row.id, row.name) for row in rows]


@pytest.mark.parametrize("form", SAVED)
def test_a_list_from_a_spreadsheet_is_continued_in_its_own_form(path, form):
    saved = SAVED[form].format(key=OLD.hex().upper()).encode()
    path.write_bytes(saved)
    path.chmod(0o660)
    assert not add_board(path, OLD, None, None)[1]
    assert add_board(path, NEW, "=1;2,3", None)[1]
    assert not add_board(path, NEW, "=1;2,3", None)[1]
    assert imported(path) == [(device_id(OLD), "Tür"), (device_id(NEW), "=1;2,3")]
    assert path.read_bytes().startswith(saved) and b"\"'=1" in path.read_bytes()
    assert path.stat().st_mode & 0o777 == 0o660


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"public_key,name\n{OLD.hex()[:70]}", "Line 2"),
        (f'public_key,name\n{OLD.hex()},"gate', "Line 2"),
        (f"public_key,name\n{OLD.hex()},gate\n", "another board the name"),
        (f"public_key,name\n{NEW.hex()},door\n", "another name"),
        (f"public_key,name,status\n{NEW.hex()},gate,revoked\n", "not in service"),
        ("public_key\n", "no column name"),
        ("PK\x03\x04 a workbook", "no header"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_list_that_would_go_wrong_is_left_as_it_is(path, content, cause):
    path.write_text(content)
    with pytest.raises(WatzError, match=cause):
        add_board(path, NEW, "gate", None)
    assert path.read_text() == content


def test_an_interruption_while_writing_loses_nothing(path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    add_board(path, OLD, None, None)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(os, "fsync", interrupt)
        add_board(path, NEW, None, None)
    assert imported(path) == [(device_id(OLD), None)]
    assert add_board(path, NEW, None, None)[1]


def test_stations_that_share_a_list_lose_no_row(path):
    with ThreadPoolExecutor(8) as stations:
        list(stations.map(lambda point: add_board(path, point, None, None), POINTS * 2))
    assert sorted(imported(path)) == sorted((device_id(point), None) for point in POINTS)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.text("a ü,;|\"'=+@", min_size=1).map(str.strip).filter(bool), st.sampled_from(",;\t|"))
def test_a_name_comes_back_as_it_was_given(tmp_path_factory, name, separator):
    path = tmp_path_factory.mktemp("list") / "boards.csv"
    path.write_text(f"name{separator}public_key\n")
    add_board(path, NEW, name[:100].strip(), None)
    assert imported(path) == [(device_id(NEW), name[:100].strip())]
