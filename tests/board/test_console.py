"""The Genann story in Chromium, with an emulated board."""

import re

from playwright.sync_api import expect

from watz_bench.browser import chromium
from watz_sdk.build import build_project
from watz_sdk.formats.fields import sha256
from watz_sdk.paths import SOURCE_ROOT, built

PASSWORD = "correct horse battery"
PATIENCE_MS = 240_000


def test_operator_takes_a_board_from_endorsement_to_revocation(
    fleet, client, large_firmware, new_board, app, tmp_path
):
    board = new_board()
    board.power_on(large_firmware.chain, fleet.site())
    wasm = build_project(SOURCE_ROOT / "examples/genann", tmp_path / "genann.wasm")
    client.call("PUT", f"/v1/accounts/{app}", {"role": "operator", "password": PASSWORD})
    board.wait_until_up()
    device_id, name = board.identify()[0], f"{app}-board"

    with chromium() as browser:
        expect.set_options(timeout=PATIENCE_MS)
        page = browser.new_context(ignore_https_errors=True).new_page()
        page.set_default_timeout(PATIENCE_MS)
        dialog, main = page.get_by_role("dialog"), page.get_by_role("main")

        def press(text, within=main):
            within.get_by_role("button", name=text, exact=True).click()

        def confirm(text):
            press(text, dialog)
            expect(dialog).to_be_hidden()

        def go_to(text):
            page.get_by_role("navigation").get_by_role("link", name=text).click()

        page.goto(fleet.services.url)
        page.get_by_label("Name").fill(app)
        page.get_by_label("Password").fill(PASSWORD)
        press("Sign in")

        go_to("Endorsement")
        pending = page.get_by_role("row").filter(has_text=" ".join(re.findall("....", device_id)))
        expect(pending).to_contain_text("Emulated")
        press("Endorse", pending)
        dialog.get_by_label("Endorse all the same").check()
        dialog.get_by_label("Name").fill(name)
        confirm("Endorse 1 board")

        go_to("Apps")
        press("Upload a release")
        dialog.get_by_label("App").fill(app)
        dialog.get_by_label("Module").set_input_files(wasm)
        expect(dialog).to_contain_text(sha256(wasm.read_bytes()).hex())
        confirm("Approve the release")

        page.get_by_role("tab", name="Secrets").click()
        press("Add a secret")
        dialog.locator("[type=file]").set_input_files(built("examples/genann/model.txt"))
        confirm("Upload")

        main.get_by_role("link", name="Roll out").click()
        main.get_by_placeholder("Choose the boards").fill(name)
        press("Start on 1 board")
        expect(page.get_by_role("group", name="Wave 1")).to_contain_text("Updated: 1")

        page.get_by_role("region", name="Plan").get_by_role("link", name=device_id[:12]).click()
        expect(page.get_by_role("log")).to_contain_text(
            re.compile(r"\d+ of 30 samples classified correctly inside the TEE")
        )
        expect(page.get_by_role("region", name="Chain of trust")).to_contain_text(
            f"App {app} holds"
        )

        press("Revoke")
        expect(dialog).to_contain_text("This touches 1 board.")
        dialog.get_by_role("checkbox").check()
        confirm("Revoke 1 board")
        expect(main.get_by_role("alert")).to_contain_text("The board is revoked.")
        expect(main.get_by_role("group", name="Expected")).to_contain_text("endorsed")
        expect(main.get_by_role("group", name="Observed")).to_contain_text("revoked")
