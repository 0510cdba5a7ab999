"""`watz provision init`, with and without SoftHSM. tests/board boots what an HSM has signed."""

import shutil

import pkcs11
import pytest
from pkcs11 import Attribute, ObjectClass

from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.errors import WatzError
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.keys import sign

from .soft_hsm import MODULE, PIN, TOKEN, new_token

HOST = "--host", "localhost"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_init_makes_private_production_keys_and_never_replaces_one(provision, tmp_path):
    provision("init", "--keys", tmp_path, *HOST)
    keys, made = FleetKeys(tmp_path), contents(tmp_path)
    assert not keys.development_marker.exists()
    assert {keys.offline / "boot/fit.crt", keys.online / "ta.pub"} < made.keys()
    assert {path.stat().st_mode & 0o077 for path in made if made[path]} == {0}

    assert "production keys" in provision(
        "init", "--keys", tmp_path, *HOST, "--development", fails=True
    )
    assert "without an HSM" in provision(
        "init", "--keys", tmp_path, *HOST, "--hsm", MODULE, TOKEN, fails=True
    )
    provision("init", "--keys", tmp_path, *HOST)
    assert contents(tmp_path) == made

    shutil.rmtree(keys.offline)
    provision("init", "--keys", tmp_path, *HOST)
    signing = "sign", "--keys", tmp_path, "--board", "qemu-small", "-o", tmp_path / "out"
    assert "restore them" in provision(*signing, fails=True)
    assert not contents(keys.offline) and not (tmp_path / "out").exists()


def test_a_development_fleet_is_marked_and_stays_so(provision, tmp_path):
    FleetKeys(tmp_path).create_missing(["localhost"])
    assert "development keys" in provision("init", "--keys", tmp_path, *HOST)


def test_another_fleets_root_signs_no_key_list(provision, tmp_path):
    ours, other = FleetKeys(tmp_path / "ours"), FleetKeys(tmp_path / "other")
    for keys in (ours, other):
        keys.create_missing(["localhost"])
    shutil.copy(other.offline / "fleet-root.key", ours.offline)
    rotation = "rotate", "signing", "prepare", "--keys", ours.folder
    assert "not of the same fleet" in provision(*rotation, fails=True)


@pytest.fixture
def token(tmp_path, monkeypatch):
    new_token(tmp_path / "tokens", monkeypatch)
    yield
    pkcs11.unload(MODULE)


def test_keys_in_an_hsm_cannot_leave_it_and_sign_key_lists(provision, token, tmp_path, monkeypatch):
    keys = FleetKeys(tmp_path / "keys")
    init = "init", "--keys", keys.folder, *HOST, "--hsm", MODULE, TOKEN
    provision(*init)
    (keys.online / "ta.pub").unlink()  # as if it had been interrupted
    (keys.offline / "boot/rot.pub").unlink()
    provision(*init)
    on_disk = {path.stem for path in keys.offline.rglob("*.key")}
    assert on_disk == {"server-authority", "gateway-authority"}
    with pkcs11.lib(MODULE).get_token(token_label=TOKEN).open(user_pin=PIN) as session:
        private = list(session.get_objects({Attribute.CLASS: ObjectClass.PRIVATE_KEY}))
        assert [key[Attribute.NEVER_EXTRACTABLE] for key in private] == [True] * 9

    before = contents(keys.folder)
    with monkeypatch.context() as patched:
        patched.setenv("WATZ_HSM_PIN", "wrong")
        error = provision("rotate", "signing", "prepare", "--keys", keys.folder, fails=True)
    assert "refused the PIN" in error and contents(keys.folder) == before
    with pytest.raises(WatzError, match="holds another key"):
        sign(keys.store.hsm.signer("fleet-root", keys.release_key.public_key()), b"a key list")
    for step in ("prepare", "activate", "finish"):
        provision("rotate", "signing", step, "--keys", keys.folder, "--force")
    assert KeyList.verify(keys.key_list, keys.fleet_root_point).serial == 4


@pytest.mark.parametrize(
    ("module", "label", "cause"),
    [(MODULE, "other", "is not there"), ("missing.so", TOKEN, "missing.so")],
    ids=["token", "module"],
)
def test_an_hsm_that_is_not_there_leaves_no_keys(provision, token, tmp_path, module, label, cause):
    init = "init", "--keys", tmp_path / "keys", *HOST, "--hsm", module, label
    assert cause in provision(*init, fails=True)
    assert not any(contents(tmp_path / "keys").values())
