"""A fresh SoftHSM token."""

import subprocess

MODULE, TOKEN, PIN = "/usr/lib/softhsm/libsofthsm2.so", "fleet keys; 1", "the;pin"


def new_token(folder, monkeypatch):
    folder.mkdir()
    (folder / "softhsm2.conf").write_text(f"directories.tokendir = {folder}\n")
    monkeypatch.setenv("SOFTHSM2_CONF", str(folder / "softhsm2.conf"))
    monkeypatch.setenv("WATZ_HSM_PIN", PIN)
    options = "--free", "--label", TOKEN, "--pin", PIN, "--so-pin", "314159"
    subprocess.run(["softhsm2-util", "--init-token", *options], check=True, capture_output=True)
