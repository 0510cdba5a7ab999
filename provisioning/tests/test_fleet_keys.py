import shutil

import pytest

from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.errors import WatzError
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.keys import point_of


def created(folder):
    keys = FleetKeys(folder)
    keys.create_missing(["localhost"])
    return keys


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_root_vouches_for_the_online_keys_and_is_not_among_them(tmp_path):
    keys = created(tmp_path)
    listed = KeyList.verify(keys.key_list, keys.fleet_root_point)
    private = keys.release_key, keys.verifier_key, keys.publish_key
    assert listed == KeyList(1, *((point_of(key),) for key in private))
    assert contents(keys.offline)["fleet-root.key"] not in contents(keys.online).values()


def test_files_are_private_and_fresh_for_each_fleet(tmp_path):
    one, other = created(tmp_path / "one"), created(tmp_path / "other")
    assert {path.stat().st_mode & 0o777 for path in one.folder.glob("o*/*")} == {0o600}
    assert not set(contents(one.online).values()) & set(contents(other.online).values())


def test_nothing_is_overwritten_even_with_the_offline_keys_taken_away(tmp_path):
    keys = created(tmp_path)
    before = contents(keys.online)
    shutil.rmtree(keys.offline)
    keys.create_missing(["elsewhere"])
    assert (contents(keys.online), contents(keys.offline)) == (before, {})


def test_lost_key_is_an_error_and_not_a_new_key(tmp_path):
    (created(tmp_path).online / "release.key").unlink()
    with pytest.raises(WatzError, match=r"release\.key"):
        point_of(created(tmp_path).release_key)
