import io
import os
import re
from pathlib import Path

import pytest

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats.channel import SECRET_LIMIT, msg3_size
from watz_sdk.formats.fields import MIB
from watz_sdk.formats.refusal import Refusal


@pytest.mark.parametrize("size", [0, 1, 65536, 65537, MIB, MIB + 65535])
def test_secret_arrives_whole(fleet, board, app, size):
    secret = os.urandom(size)
    assert fleet.client.set_secret(app, "default", io.BytesIO(secret))["size"] == size
    assert board.attest() == (2, secret)


def test_secret_is_in_no_file_and_no_answer_to_an_operator(fleet, board, app):
    marker = os.urandom(16).hex().encode()
    answer = fleet.client.set_secret(app, "default", io.BytesIO(marker * 10))
    assert board.attest()[1] == marker * 10
    assert marker.decode() not in str([answer, fleet.client.secrets(app)])
    fleet.sql("CHECKPOINT")
    files = [path for path in fleet.services.home.rglob("*") if path.is_file()]
    found = {marker: 0, app.encode(): 0}
    for path in files:
        try:
            content = path.read_bytes()
        except FileNotFoundError:  # PostgreSQL renames its log segments
            continue
        for needle in found:
            found[needle] += needle in content
    assert found[marker] == 0
    assert found[app.encode()] > 0, "the search would not have seen the database's contents"


def test_chunk_changed_in_the_database_is_not_sent(fleet, board, app):
    fleet.sql(
        """UPDATE secret_chunks SET sealed = set_bit(sealed, 0, 1 - get_bit(sealed, 0))
           WHERE secret_version = (SELECT id FROM secret_versions WHERE app = $1)""",
        app,
    )
    with pytest.raises(Refusal) as refusal:
        board.attest()
    assert refusal.value.code == Code.STREAM_CUT


def test_interrupted_upload_leaves_the_old_version(fleet, board, app):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell() >= 2 * MIB:
                raise OSError("the disk failed")
            return super().read(size)

    with pytest.raises((OSError, WatzError), match="the disk failed"):
        fleet.client.set_secret(app, "default", Failing(bytes(3 * MIB)))
    assert board.attest() == (1, b"model")


def test_secret_over_the_limit_is_refused_though_its_size_was_not_announced(fleet, board, app):
    sizes = iter([MIB] * (SECRET_LIMIT // MIB) + [1, 0])

    class JustOver:
        def read(self, _):
            return bytes(next(sizes))

    with pytest.raises(WatzError, match="limit of 256 MiB"):
        fleet.client.set_secret(app, "default", JustOver())
    assert board.attest() == (1, b"model")


def test_large_secret_streams_in_flat_memory_and_stops_at_revocation(fleet, board, app):
    process = Path(f"/proc/{fleet.services.verifier.pid}")

    def memory(field):
        return int(re.search(rf"{field}:\s+(\d+)", (process / "status").read_text())[1]) * 1024

    def received(after_first_piece=lambda: None):
        msg2 = board.msg2(board.handshake())
        with board.http.stream("POST", "/v1/attest/evidence", content=msg2) as response:
            pieces = response.iter_raw()
            first = next(pieces)
            after_first_piece()
            return len(first) + sum(map(len, pieces))

    size = 96 * MIB
    (process / "clear_refs").write_text("5")  # resets the peak
    before = memory("VmRSS")
    fleet.client.set_secret(app, "default", io.BytesIO(bytes(size)))
    assert received() == msg3_size(size)
    assert received(lambda: fleet.client.revoke(board.id)) < size
    assert memory("VmHWM") - before < 32 * MIB


def test_secret_of_exactly_the_limit_arrives_whole(fleet, board, app, tmp_path):
    with (tmp_path / "model").open("wb") as file:
        file.seek(SECRET_LIMIT - 3)
        file.write(b"end")
    fleet.client.set_secret(app, "default", tmp_path / "model")
    _, secret = board.attest()
    assert len(secret) == SECRET_LIMIT and secret.lstrip(b"\0") == b"end"
    fleet.client.call("DELETE", f"/v1/secrets/{app}/default")


def test_deleted_secret_is_gone_with_its_chunks_and_keys(fleet, board, app):
    ((stored,),) = fleet.sql("SELECT id FROM secret_versions WHERE app = $1", app)
    assert board.attest() == (1, b"model")
    with pytest.raises(WatzError, match="not kept"):
        fleet.client.call("POST", f"/v1/secrets/{app}/default/versions/9/use")
    fleet.client.call("DELETE", f"/v1/secrets/{app}/default")
    with pytest.raises(Refusal, match="secret_not_granted"):
        board.attest()
    left = """SELECT FROM data_keys WHERE id = $1
              UNION SELECT FROM secret_chunks WHERE secret_version = $1"""
    assert fleet.sql(left, stored) == []
