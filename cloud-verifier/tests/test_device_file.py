"""Import and export of boards."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import device_id, new_key, point_of
from watz_verifier.devices import device_file
from watz_verifier.devices.names import check_title

from .fleet import module, unique

A, B = (point_of(new_key()).hex() for _ in range(2))


def new_keys(count):
    return [point_of(new_key()).hex() for _ in range(count)]


def read(text):
    return list(device_file.read_rows(io.StringIO(text, newline=None))[1])


def imported(fleet, text, **query):
    content = text if isinstance(text, bytes) else text.encode()
    return fleet.client.send("POST", "/v1/device-file", content, **query)


@pytest.mark.parametrize(
    "text",
    [
        f"public_key,name,group\n{A},Tür 1,west\n{B},,\n",
        f"public_key;name;group\r\n{A};Tür 1;west\r\n{B};;",
        f"Public Key\tNAME\tGroup\r{A.upper()}\tTür 1\twest\r{B}\r",
        f'sep=;\nBoards, March;;\n;;\n"Group";"Name";"PUBLIC_KEY"\n\nwest;"Tür 1";{A}\n;;\n;;{B}\n',
        f",serial, public_key , name, group,\n,7, 0x{A} , Tür\xa01 , west,\n,8,{B},,,,\n",
    ],
    ids=["plain", "semicolons", "tabs", "title", "padded"],
)
def test_file_is_read_as_spreadsheets_save_it(text):
    found = [(row.problem, row.public_key, row.name, row.group) for row in read(text)]
    assert found == [(None, rf"\x{A}", "Tür 1", "west"), (None, rf"\x{B}", None, None)]


def test_name_may_hold_a_joiner_but_no_control_character():
    joined, reversing = read(f"public_key,name\n{A},a\u200cb\n{B},a\u202eb\n")
    assert joined.name == "a\u200cb" and "control character" in reversing.problem


def test_unclosed_quote_does_not_swallow_rows():
    (row,) = read(f'public_key,note\n{A},"open\n{B},fine\n')
    assert row.line == 2 and "not closed" in row.problem


def test_too_many_rows_are_refused_with_the_limit(monkeypatch):
    monkeypatch.setattr(device_file, "MOST_ROWS", 2)
    assert len(read(f"public_key\n{A}\n\n{B}\n")) == 2
    with pytest.raises(WatzError, match="limit of 2 rows"):
        read(f"public_key\n{A}\n{B}\n{A}\n")


@pytest.mark.parametrize("name", ['a;"=1+1', 'a; "" @x', "a;'\"=1"])
def test_quote_after_a_semicolon_hides_no_formula(name):
    text = device_file.write_rows([("public_key", "name"), (A, name)])
    assert read(text)[0].name == name
    assert all(part.startswith("'") for part in text.split(";")[1:])


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("=+-@';,\" aé1", min_size=1, max_size=8).map(str.strip).filter(bool))
def test_any_name_survives_an_export_and_starts_no_formula(name):
    text = device_file.write_rows([("public_key", "name"), (A, check_title(name))])
    assert read(text)[0].name == name
    (_, (_, cell)) = csv.reader(io.StringIO(text))
    assert not any(part.startswith(tuple("=+-@")) for part in cell.split(";"))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([A, ",", ";", '"', "\n", "\r", "\0", "x", " "])).map("".join))
def test_any_text_gives_rows_that_are_good_or_explained(text):
    for row in read(f"public_key,name\n{text}"):
        assert bool(row.problem) != (row.public_key == rf"\x{A}")


def test_import_has_a_dry_run_and_changes_nothing_the_second_time(fleet, app):
    group, pending, known = unique("group"), fleet.stranger(), fleet.board(name=unique("kept"))
    with pytest.raises(WatzError):
        pending.enrol()
    fleet.board(group=group)
    fleet.client.push(module(), app, group)
    fresh = fleet.stranger()
    rows = "".join(f"{b.point.hex().upper()};{group};x\r\n" for b in (fresh, pending, known, fresh))
    text = f"\ufeffPublic_Key;Group;Notes\r\n{rows}"
    expected = {"endorsed": 2, "updated": 1, "unchanged": 1, "skipped": 0}

    before = fleet.client.devices()
    assert imported(fleet, text, dry_run=True) == expected | {"ignored_columns": ["notes"]}
    assert fleet.client.devices() == before
    assert imported(fleet, text).items() >= expected.items()
    after = fleet.client.devices()
    assert imported(fleet, text)["unchanged"] == 4 and fleet.client.devices() == after
    assert fleet.client.device(known.id)["name"].startswith("kept")
    for board in (fresh, pending, known):
        assert [wanted.name for wanted in fleet.desired(board.connect()).apps] == [app]


def test_each_bad_row_is_named_and_nothing_is_imported(fleet, watz, tmp_path):
    keys, taken, revoked = new_keys(8), unique("taken"), fleet.board()
    fleet.board(name=taken)
    fleet.client.revoke(revoked.id)
    rows = [
        (f"{keys[0]},{taken}-a", None),
        (f"{keys[1][:-2]},", "not an uncompressed"),
        (f"04{'00' * 64},", "not an uncompressed"),
        ("4.12E+129,", "not an uncompressed"),
        (f"{keys[0]},{taken}-b", "Line 2 has the same key"),
        (f"{keys[2]},{taken}-a", "Line 2 gives the name"),
        (f"{keys[3]},{taken}", "already called"),
        (f"{revoked.point.hex()},", "revoked"),
        (f"{keys[4]},all", "mistaken"),
        (f"{keys[5]},Tür", "not in UTF-8"),
        (f"{keys[6]},,{'0' * 32}", "belongs to board"),
        (f"{keys[7]},Bern, west,x", "more cells"),
    ]
    text = "\n".join(["public_key,name,id", *(row for row, _ in rows)])
    (tmp_path / "list.csv").write_bytes(text.encode("cp1252"))
    summary, *lines = watz("device", "import", tmp_path / "list.csv", status=1).splitlines()
    assert "11 bad rows" in summary
    for number, (line, (_, problem)) in enumerate(zip(lines, rows[1:], strict=True), 3):
        assert line.startswith(f"  line {number}: ") and problem in line
    assert fleet.client.devices(search=device_id(bytes.fromhex(keys[0]))) == []


@pytest.mark.parametrize(
    "content",
    [b"", b"PK\3\4\xff\0" * 99, f"public_key\n{A}".encode("utf-16"), f"{A},name".encode()],
    ids=["empty", "xlsx", "utf-16", "no-header"],
)
def test_other_files_get_one_clear_message(fleet, content):
    with pytest.raises(WatzError, match=r"column public_key.*CSV in UTF-8"):
        imported(fleet, content)


def test_export_is_safe_to_open_and_imports_as_no_change(fleet, watz, tmp_path):
    group, file = unique("=cmd|"), tmp_path / "out.csv"
    name = fleet.client.device(fleet.board(name=unique("@SUM(1)"), group=group).id)["name"]
    fleet.client.revoke(fleet.board(group=group).id)
    watz("device", "export", file, "--group", group)
    with file.open(encoding="utf-8-sig") as text:
        found = {(row["name"], row["group"]) for row in csv.DictReader(text)}
    assert found == {(f"'{name}", f"'{group}"), ("", f"'{group}")}
    outcome = json.loads(watz("device", "import", file, "--json"))
    assert [outcome[kind] for kind in ("updated", "unchanged", "skipped")] == [0, 1, 1]
