"""A confidential, leased app under the real agent: new firmware, a withdrawal, a revocation."""

import io

from watz_provisioning.dev_fleet import accept_firmware, wait_for
from watz_provisioning.firmware.signing import built_optee, sign_firmware
from watz_sdk.formats.bundle import TARGET, sign_bundle, verify_bundle
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.keys import point_of

from .harness import Bench, approve, c_app
from .launching import App, sql, stored_bundle

OLD_TARGET = f"{TARGET[:-1]}0"


def older_firmware(fleet, client):
    optee = built_optee("small")
    assert optee.body.count(TARGET.encode()) == 1
    optee.body = optee.body.replace(TARGET.encode(), OLD_TARGET.encode())
    firmware = sign_firmware(fleet.keys, "small", optee)
    accept_firmware(client, firmware)
    return firmware


def upload_to_older_verifier(fleet, client, wasm):
    """Leave the release as a verifier with the older target would have stored it."""
    release, key = bytes.fromhex(client.upload(wasm)["id"]), fleet.keys.release_key
    made = verify_bundle(stored_bundle(fleet, release), [point_of(key)])
    parts = {"wasm_hash": made.wasm_hash, "manifest": made.manifest, "aot": made.aot}
    old = sign_bundle(key, **parts, target=OLD_TARGET)
    sql(fleet, "DELETE FROM bundles WHERE release = $1", release)
    row = release, OLD_TARGET, sha256(old), len(old), point_of(key)
    sql(fleet, "INSERT INTO bundles VALUES ($1, $2, $3, $4, $5)", *row)
    sql(fleet, "INSERT INTO bundle_chunks VALUES ($1, 0, $2)", sha256(old), old)
    return release.hex()


def test_app_outlives_its_firmware_but_not_its_boards_revocation(
    fleet, client, new_board, small_firmware, app
):
    def is_running(since):
        reported = client.device(bench.id)["apps"][app]
        return reported["launch_sequence"] >= since and reported["phase"] == "running"

    def output():
        return "".join(entry["text"] for entry in client.logs(app, bench.id)).split()

    board = new_board()
    board.power_on(older_firmware(fleet, client).chain, fleet.site())
    settings = {"arguments": ("count", "save", "nap"), "health.period": 0}
    wasm = c_app("guarded", confidential=True, **settings)
    approve(client, c_app("guarded"), app)
    release = upload_to_older_verifier(fleet, client, wasm)
    client.set_secret(app, "default", io.BytesIO(b"model"))
    client.call("PUT", f"/v1/apps/{app}/leases/default", {"seconds": 86400})

    bench = Bench(board, fleet.keys)
    client.endorse(bench.public_key)
    rollout = client.start_rollout({"app": app, "to": bench.id, "release": release})
    wait_for("the rollout", lambda: client.rollout(rollout["id"])["state"] == "finished")
    wait_for("the first start", lambda: output() == ["1", "save", "nap"])

    board.power_off()
    board.power_on(small_firmware.chain, fleet.site())
    board.wait_until_up()
    wait_for("a start on the new firmware, with the same volume", lambda: "2" in output())
    assert client.releases(app)[1]["targets"] == [OLD_TARGET, TARGET]

    before = client.device(bench.id)["apps"][app]["launch_sequence"]
    client.call("PUT", f"/v1/apps/{app}/minimum-version", {"version": 2})
    wait_for("the new launch", lambda: is_running(since=before + 1))
    by_root = App(bench, app)
    assert by_root.offline("count", sequence=2**60, version=1) == ["version_withdrawn"]

    client.call("POST", f"/v1/devices/{bench.id}/revoke")

    def try_by_hand():
        said = by_root.offline("count", sequence=2**60, version=2)
        return said != ["already_running"] and said

    assert wait_for("the agent to stop the app", try_by_hand) == ["lease_expired"]
