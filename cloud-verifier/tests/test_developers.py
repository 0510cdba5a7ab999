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


def test_developers_own_code_gets_no_secret_unless_an_operator_says_so(
    fleet, developer, board, app
):
    board.seal(developer.push(module(b"prints the model"), app, board.id))
    assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED
    assert fleet.client.attestations(board.id)[-1]["claim"] == "approved_by"
    grant = {"groups": ["all"], "unvetted": True}
    fleet.client.call("PUT", f"/v1/secrets/{app}/default/grant", grant)
    assert board.attest() == (1, b"model")


def test_approved_code_with_a_developers_arguments_gets_no_secret(fleet, developer, board, app):
    def launch(pusher, **settings):
        pushed = pusher.push(module(), app, board.id, **settings)
        board.seal(pushed, launch_sequence=board.launch_of(*fleet.desired(board).apps).sequence)
        return board.identity

    board.connect()
    tainted = launch(developer, arguments=["evil.py"])
    assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED
    launch(developer)
    assert board.attest() == (1, b"model")
    launch(fleet.client, arguments=["good.py"])
    assert board.attest() == (1, b"model")
    board.identity = tainted  # root kept the old launch record
    assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED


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
