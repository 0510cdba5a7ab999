"""What a developer can do alone, and what takes an operator."""

import io

import pytest

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError

from .fleet import eventually, module, refusal_of, unique


@pytest.fixture
def developer(fleet, app):
    return fleet.acting_as("developer", app)


@pytest.fixture
def protected(fleet):
    group = unique("production")
    fleet.client.call("POST", "/v1/groups", {"name": group, "protected": True})
    yield group
    fleet.client.call("POST", "/v1/groups", {"name": group, "protected": False})


def test_protected_group_takes_a_release_only_once_an_operator_approves(
    fleet, developer, protected, app
):
    board = fleet.board(group=protected).connect()
    for target in (protected, board.id, "all"):
        with pytest.raises(WatzError, match="protected boards"):
            developer.push(module(), app, target)
    assert fleet.client.releases(app) == []
    fleet.client.approve_release(app, developer.send("POST", "/v1/releases", module())["id"])
    for settings in ({"arguments": ["evil.py"]}, {"environment": {"SCRIPT": "evil.py"}}):
        with pytest.raises(WatzError, match="protected boards"):
            developer.push(module(), app, protected, **settings)
    developer.push(module(), app, protected)
    assert [wanted.name for wanted in fleet.desired(board).apps] == [app]


def test_developers_release_leaves_a_board_that_becomes_protected(fleet, developer, protected, app):
    board = fleet.board().connect()
    board.seal(pushed := developer.push(module(), app, board.id))
    assert len(fleet.desired(board).apps) == 1
    fleet.client.endorse(board.id, group=protected)
    assert fleet.desired(board).apps == ()
    assert refusal_of(board.attest) == Code.RELEASE_NOT_APPROVED
    fleet.client.approve_release(app, pushed["release"])
    assert len(fleet.desired(board).apps) == 1


def launch(fleet, board, pusher, app, **settings):
    pushed = pusher.push(module(), app, board.id, **settings)
    board.seal(pushed, launch_sequence=board.launch_of(*fleet.desired(board).apps).sequence)
    return board.identity


def test_developers_own_code_gets_only_a_secret_that_is_set_for_it(fleet, watz, developer, app):
    board = fleet.board().connect()
    (file := board.credentials.with_name("sample")).write_bytes(b"sample")
    watz("secret", "set", app, "default", file, "--unvetted")
    launch(fleet, board, developer, app)
    assert board.attest() == (1, b"sample")
    watz("secret", "grant", app, "default", "all")
    assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED
    assert fleet.client.attestations(board.id)[-1]["claim"] == "approved_by"
    assert fleet.desired(board).apps == ()


def test_unvetted_code_never_follows_a_secret_into_the_volume(fleet, developer, board, app):
    running = fleet.desired(board.connect()).apps
    fleet.client.call("DELETE", f"/v1/secrets/{app}/default")
    for wasm, arguments in ((module(b"reads the volume"), None), (module(), ["evil.py"])):
        with pytest.raises(WatzError, match="an operator must approve"):
            developer.push(wasm, app, board.id, arguments)
    assert [(a.release, board.launch_of(a)) for a in fleet.desired(board).apps] == [
        (a.release, board.launch_of(a)) for a in running
    ]


def test_push_from_before_the_secret_waits_for_approval(fleet, developer, app):
    group = unique("line")
    board = fleet.board(group=group).connect()
    pushed = developer.push(module(), app, group)
    fleet.client.set_secret(app, "default", io.BytesIO(b"model"))
    fleet.board(group=group)
    assert fleet.desired(board).apps == ()
    assert fleet.client.rollout(pushed["id"])["boards"] == 0
    fleet.client.approve_release(app, pushed["release"])
    assert fleet.client.rollout(pushed["id"])["boards"] == 2


def test_approval_vets_the_launch_that_is_running(fleet, developer, app):
    board = fleet.board().connect()
    fleet.client.approve_release(app, launch(fleet, board, developer, app).release.hex())
    fleet.client.set_secret(app, "default", io.BytesIO(b"model"))
    assert board.attest() == (1, b"model")


def test_only_an_operators_arguments_and_environment_get_a_secret(fleet, developer, app):
    board = fleet.board().connect()
    launch(fleet, board, fleet.client, app, arguments=["safe"], environment={"A": "1", "B": "2"})
    tainted = [
        launch(fleet, board, developer, app, **settings)
        for settings in ({}, {"arguments": ["safe"]}, {"arguments": ["evil.py"]})
    ]
    launch(fleet, board, developer, app, arguments=["safe"], environment={"B": "2", "A": "1"})
    fleet.client.set_secret(app, "default", io.BytesIO(b"model"))
    assert board.attest() == (1, b"model")
    for board.identity in tainted:  # root kept the old launch records
        assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED


def test_developer_cannot_deploy_anothers_release(fleet, developer, app):
    board, wasm = fleet.board(), module(unique("theirs").encode())
    theirs = fleet.client.push(wasm, unique("other"), board.id)["release"]
    with pytest.raises(WatzError, match="no such release"):
        developer.call("POST", "/v1/rollouts", {"app": app, "release": theirs, "to": board.id})
    assert developer.push(wasm, app, board.id)["release"] == theirs  # it has the module itself


def test_developer_sees_only_its_own_apps_on_a_board(fleet, developer, board, app):
    fleet.client.push(module(), unique("other"), board.id)
    board.report(fleet.desired(board.connect()), "running")
    eventually(lambda: len(fleet.client.device(board.id)["apps"]) == 2)
    seen = [developer.device(board.id), *developer.devices(search=board.id)]
    assert [list(device["apps"]) for device in seen] == [[app], [app]]


def test_developer_neither_retires_nor_revives_an_operators_release(fleet, developer, board, app):
    release = board.identity.release.hex()
    with pytest.raises(WatzError, match="role operator"):
        developer.retire_release(app, release)
    assert board.attest() == (1, b"model")
    fleet.client.retire_release(app, release)
    with pytest.raises(WatzError, match="retired"):
        developer.push(module(), app, board.id)


def test_developer_sees_only_its_own_apps_attestations_and_reports(fleet, developer, board, app):
    board.attest()
    board.seal(fleet.client.push(module(), other := unique("other"), board.id))
    fleet.client.set_secret(other, "default", io.BytesIO(b"theirs"))
    board.attest()
    assert [entry["app"] for entry in developer.attestations()] == [app]
    board.report(fleet.desired(board.connect()), "running")
    eventually(lambda: len(fleet.client.device(board.id)["apps"]) == 2)
    for seen in (developer.device(board.id), *developer.devices(search=board.id)):
        assert list(seen["apps"]) == [app]
