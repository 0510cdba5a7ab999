"""What an operator does in the console, checked against the verifier."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from watz_sdk.formats.channel import LAUNCH
from watz_sdk.formats.fields import MIB, sha256
from watz_sdk.formats.keys import new_key, point_of
from watz_sdk.formats.manifest import Manifest

from ..fleet import eventually, module, refusal_of, unique

MARKUP = "<img src=x onerror=alert(1)><b>&amp;"


def file_of(data, name="file"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def listed(count, group):
    rows = (f"{point_of(new_key()).hex()},{group}-{n:03},{group}\n" for n in range(count))
    return "public_key,name,group\n" + "".join(rows)


def test_markup_in_names_labels_and_logs_shows_as_text(console, fleet, board, app):
    name, group = unique(MARKUP), unique(MARKUP)
    described = {"name": name, "group": group, "labels": {"note": MARKUP}}
    fleet.client.call("PATCH", f"/v1/devices/{board.id}", described)
    board.connect().report(fleet.desired(board), "trial", detail=MARKUP)
    board.write(app, f"{MARKUP}caf".encode() + b"\xc3", b"\xa9\n")
    main = console.page.get_by_role("main")

    console.visit(f"devices?{urlencode({'group': group})}")
    expect(console.row(name)).to_contain_text(f"note={MARKUP}")
    expect(main.locator("img")).to_have_count(0)
    console.page.get_by_role("link", name=name).click()
    expect(console.page.get_by_role("heading", level=1)).to_have_text(name)
    expect(console.page.get_by_role("log")).to_contain_text(f"{MARKUP}café")
    expect(console.region("Apps")).to_contain_text(MARKUP)
    expect(main.locator("img")).to_have_count(0)
    board.write(app, b"and later\n")
    expect(console.page.get_by_role("log")).to_contain_text("and later")
    console.visit(f"audit?subject={board.id}")
    expect(main).to_contain_text(name)
    expect(main.locator("img")).to_have_count(0)


def test_devices_are_filtered_sorted_scrolled_and_changed_in_bulk(console, fleet):
    group, page = unique("group"), console.page
    fleet.client.send("POST", "/v1/device-file", listed(130, group).encode())
    console.visit("devices")
    page.get_by_label("Search").fill(group)
    expect(page).to_have_url(re.compile(f"search={group}"))
    expect(page.get_by_role("table")).to_have_attribute("aria-rowcount", "131")
    expect(console.row(f"{group}-000")).to_be_visible()
    assert page.get_by_role("row").count() < 50
    page.get_by_role("group", name="Boards").evaluate("box => box.scrollTo(0, box.scrollHeight)")
    expect(console.row(f"{group}-129")).to_be_in_viewport()
    console.button("Board").click()
    expect(page).to_have_url(re.compile(f"search={group}&sort=name&descending=1"))
    page.reload()
    expect(page.get_by_role("row").nth(1)).to_contain_text(f"{group}-129")

    page.get_by_label("Select all that match").click()
    console.button("Label").click()
    console.dialog.get_by_label("Key").fill("site")
    console.dialog.get_by_label("Value").fill("Bern")
    console.confirm("Label 130 boards")
    assert len(fleet.client.devices(group=group, label=["site=Bern"])) == 130

    page.get_by_label(f"Select {group}-129").check()
    page.get_by_label(f"Select {group}-128").check()
    fleet.client.revoke(f"{group}-128")
    console.button("Decommission").click()
    expect(console.dialog).to_contain_text("This touches 2 boards.")
    console.button("Decommission 2 boards").click()
    expect(console.dialog).to_contain_text("Decommissioned 1 board. It failed for 1.")
    expect(console.dialog).to_contain_text("is revoked, and stays so")


def test_bulk_action_ends_with_its_session(open_console, fleet):
    group, operator = unique("group"), fleet.acting_as("operator")
    fleet.client.send("POST", "/v1/device-file", listed(40, group).encode())
    console, calls = open_console(fleet.services).sign_in(operator), []

    def end_the_session_first(route):
        calls.append(route.request.url)
        if len(calls) == 1:
            operator.call("POST", "/v1/sign-out")
        route.continue_()

    console.page.route("**/v1/devices/*/revoke", end_the_session_first)
    console.visit(f"devices?group={group}")
    console.page.get_by_label("Select all that match").click()
    console.button("Revoke").click()
    console.dialog.get_by_role("checkbox").check()
    console.button("Revoke 40 boards").click()
    expect(console.page.get_by_text("Your session has ended")).to_be_visible()

    fleet.client.call("PUT", f"/v1/accounts/{group}", {"role": "admin", "password": group * 2})
    console.page.get_by_label("Name").fill(group)
    console.page.get_by_label("Password").fill(group * 2)
    console.button("Sign in").click()
    expect(console.row(f"{group}-000")).to_be_visible()
    assert 1 <= len(calls) <= 4  # those that were on their way
    assert fleet.client.devices(group=group, status="revoked") == []


def test_board_is_revoked_with_the_keyboard_alone(console, fleet):
    board, page = fleet.board(), console.page

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(60):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"{target} is out of reach")

    console.visit(f"devices/{board.id}")
    tab_to(console.button("Revoke"))
    page.keyboard.press("Enter")
    expect(console.button("Close")).to_be_focused()
    page.keyboard.press("Escape")
    expect(console.button("Revoke")).to_be_focused()
    page.keyboard.press("Enter")
    expect(console.button("Close")).to_be_focused()
    expect(console.button("Revoke 1 board")).to_be_disabled()
    tab_to(console.dialog.get_by_role("checkbox"))
    page.keyboard.press("Space")
    tab_to(console.button("Revoke 1 board"))
    page.keyboard.press("Enter")
    eventually(lambda: fleet.status(board) == "revoked")


def test_board_without_secure_boot_is_marked_and_needs_a_second_look(console, fleet):
    board = fleet.stranger()
    refusal_of(board.enrol, secure_boot=False)
    console.visit(f"endorsement?search={board.id}")
    expect(console.row(board.id[:4])).to_contain_text("No secure boot")
    console.page.get_by_label("Select all on this page").check()
    console.button("Endorse 1 selected").click()
    expect(console.button("Endorse 1 board")).to_be_disabled()
    console.dialog.get_by_label("Endorse all the same").check()
    console.confirm("Endorse 1 board")
    assert fleet.status(board) == "offline"


def test_factory_list_is_previewed_with_each_bad_row_named(console, fleet):
    group = unique("Zürich")
    good = listed(3, group)
    console.visit("endorsement")
    console.button("Import a factory list").click()
    console.dialog.get_by_label("Paste the list").fill(f"{good}04ff,short,\n,nameless,\n")
    console.button("Preview").click()
    lines = console.dialog.get_by_role("table", name="Bad rows").locator("td:first-child")
    expect(lines).to_have_text(["5", "6"])
    expect(console.button("Endorse", console.dialog)).to_be_disabled()
    assert console.findings("bad-rows") == []

    as_excel_saves_it = good.replace("\n", "\r\n").encode("utf-8-sig")
    console.dialog.get_by_label("CSV file").set_input_files(file_of(as_excel_saves_it))
    expect(console.button("Endorse 3 boards")).to_be_enabled()
    assert fleet.client.devices(group=group) == []
    console.confirm("Endorse 3 boards")
    assert len(fleet.client.devices(group=group)) == 3

    console.visit(f"devices?{urlencode({'group': group})}")
    with console.page.expect_download() as download:
        console.page.get_by_role("link", name="Export").click()
    assert len(download.value.path().read_bytes().splitlines()) == 4


def test_upload_shows_the_hash_and_how_the_capabilities_differ(console, fleet, board, app):
    wasm = module(manifest=Manifest(memory=32 * MIB, connect=("tcp://plc.example:502",)))
    console.visit(f"apps/{app}")
    console.button("Upload a release").click()
    console.dialog.get_by_label("Module").set_input_files(file_of(b"not a module"))
    expect(console.dialog.get_by_role("alert")).to_be_visible()
    console.dialog.get_by_label("Module").set_input_files(file_of(wasm, "app.wasm"))
    expect(console.dialog).to_contain_text(sha256(wasm).hex())
    expect(console.dialog.locator("ins")).to_have_text(["+ 32 MiB", "+ tcp://plc.example:502"])
    expect(console.dialog.locator("del")).to_contain_text(["16 MiB"])
    assert console.findings("upload") == []
    console.confirm("Approve the release")

    console.button("Retire", console.row(sha256(wasm).hex()[:12])).click()
    console.confirm("Retire")
    assert [bool(r["retired_at"]) for r in fleet.client.releases(app)] == [False, True]
    console.button("Raise the minimum version").click()
    console.confirm("Raise the minimum")
    assert [r["withdrawn"] for r in fleet.client.releases(app)] == [True, False]


def test_secret_is_rotated_granted_and_traced_to_its_boards(console, fleet, board, app):
    console.visit(f"apps/{app}?tab=secrets")
    console.button("Rotate").click()
    console.dialog.get_by_label("Secret").set_input_files(file_of(bytes(range(256))))
    console.confirm("Upload")
    assert board.attest()[1] == bytes(range(256))
    console.button("See the boards").click()
    expect(console.row(board.id[:12]).get_by_role("cell").nth(2)).to_have_text("2")
    console.button("Close").click()

    console.button("Lease").click()
    console.dialog.get_by_label("Hours").fill("1")
    console.confirm("Set the lease")
    expect(console.region("default")).to_contain_text("1 hour")
    console.button("Grant").click()
    expect(console.dialog).to_contain_text("This touches 1 board.")
    console.dialog.get_by_label("Grant it on all boards").uncheck()
    console.confirm("Save the grant")
    assert refusal_of(board.attest).slug == "secret_not_granted"


def test_rollout_is_previewed_started_and_steered(console, fleet, line):
    boards, page = line.add(4), console.page
    release = fleet.client.upload(module(line.app.encode()))
    fleet.client.approve_release(line.app, release["id"])
    console.visit(f"rollouts/new?app={line.app}&to={line.group}")
    page.get_by_label("Waves").fill("1")
    page.get_by_label("An operator approves").check()
    expect(page.get_by_role("group", name="Wave 2")).to_contain_text("3 boards")
    console.button("Start on 4 boards").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"of {line.app}")
    rollout = int(page.url.rpartition("/")[2])

    first, desired = boards[0], eventually(lambda: fleet.desired(boards[0]).apps)
    launch = first.launch_of(*desired)
    first.seal(
        fleet.client.rollout(rollout), launch_sequence=launch.sequence, launch_hash=launch.hash
    )
    first.attest(LAUNCH)
    line.report(first, "running")
    expect(page.get_by_role("group", name="Wave 1")).to_contain_text("Updated: 1")
    for button, touched, confirmation, state in [
        ("Approve the next wave", 3, "Approve", "running"),
        ("Pause", 3, "Pause the rollout", "paused"),
        ("Resume", 3, "Resume", "running"),
        ("Cancel", 3, "Cancel the rollout", "cancelled"),
        ("Roll back", 1, "Roll back the rollout", "rolled_back"),
    ]:
        console.button(button).click()
        expect(console.dialog).to_contain_text(f"This touches {touched} board")
        console.confirm(confirmation)
        assert fleet.client.rollout(rollout)["state"] == state


def test_admin_makes_a_user_a_token_and_a_webhook(open_console, private_fleet):
    fleet = private_fleet
    console = open_console(fleet.services).sign_in(fleet.client)
    dialog = console.dialog
    console.visit("users")
    for role in ("Operator", "Admin"):
        console.button("Add a user").click()
        dialog.get_by_label("Name").fill("ada")
        dialog.get_by_role("radio", name=role).check()
        dialog.get_by_label("Password").fill("correct horse battery")
        console.button("Save").click()
        expect(console.row("ada")).to_contain_text("Operator")
    expect(dialog.get_by_role("alert")).to_contain_text("There is a user called ada already.")

    console.visit("tokens")
    console.button("Create a token").click()
    dialog.get_by_label("Name").fill("nightly")
    console.button("Create").click()
    token = fleet.http(dialog.get_by_text(re.compile("^watz_")).inner_text())
    assert token.get("/v1/me").json()["role"] == "viewer"
    console.confirm("Done")
    console.button("Revoke", console.row("nightly")).click()
    console.confirm("Revoke")
    assert token.get("/v1/me").status_code == 401

    console.visit("webhooks")
    console.button("Add a webhook").click()
    dialog.get_by_label("URL").fill(f"{fleet.services.url}/health")
    console.button("Add").click()
    expect(dialog).to_contain_text("whsec_")
    console.confirm("Done")
    console.button("Remove").click()
    console.confirm("Remove")
    assert fleet.client.call("GET", "/v1/webhooks") == []
