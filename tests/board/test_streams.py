"""Named streams, which the board's settings bind."""

from watz_sdk.formats.manifest import Manifest

from .runtime_apps import program, run_with_settings

EACCES, ENODEV, ENOTCAPABLE = (f"error {number}" for number in (2, 43, 76))


def test_app_reads_only_what_both_its_manifest_and_the_board_allow(small, app):
    small.shell(
        f"mkdir /tmp/{app} && cd /tmp/{app} && printf public >file && printf hidden >private && "
        "chmod 600 private && mkfifo fifo && { printf piped >fifo & } >/dev/null 2>&1"
    )
    cases = {
        "file": (app, f"/tmp/{app}/file", "public"),
        "fifo": (app, f"/tmp/{app}/fifo", "piped"),
        "roots": (app, f"/tmp/{app}/private", EACCES),
        "device": ("*", "/dev/zero", "\0" * 16),
        "anothers": ("other", f"/tmp/{app}/file", ENODEV),
        "unlisted": (app, f"/tmp/{app}/file", ENOTCAPABLE),
    }
    settings = "".join(f"stream {who}.{name} = {path}\n" for name, (who, path, _) in cases.items())
    manifest = Manifest(streams=tuple(name for name in cases if name != "unlisted"))
    result = run_with_settings(
        small, settings, program("streams"), "show", *cases, app=app, manifest=manifest
    )
    assert result == (0, "".join(f"{line}\n" for *_, line in cases.values()), "")
