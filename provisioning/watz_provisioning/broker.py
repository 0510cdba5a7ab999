"""A private Mosquitto on loopback, where a certificate decides which topics a client may use."""

import os
import shutil
import socket
from pathlib import Path

from watz_provisioning.fleet_keys import GATEWAY_NAME, FleetKeys
from watz_provisioning.processes import Daemon
from watz_provisioning.service_folder import ServiceFolder
from watz_sdk.errors import WatzError

_ACCESS_RULES = f"""\
pattern read watz/%u/down/#
pattern write watz/%u/up/#

user {GATEWAY_NAME}
topic read watz/+/up/#
topic write watz/+/down/#
"""

_SETTINGS = """\
allow_anonymous false
acl_file {rules}
persistence false
retain_available false
max_packet_size 1048576
set_tcp_nodelay true
log_dest stderr

listener {port} 127.0.0.1
cafile {authority}
certfile {certificate}
keyfile {key}
require_certificate true
use_identity_as_username true
# Otherwise one board could take over another's session.
use_username_as_clientid true
"""


class Broker:
    def __init__(self, folder: Path) -> None:
        self.daemon = Daemon("mosquitto", folder)
        self._files = folder / "files"

    def start(self, port: int, keys: FleetKeys) -> None:
        # Debian puts it in /usr/sbin, which an ordinary user's PATH lacks.
        program = shutil.which(
            "mosquitto", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
        )
        if program is None:
            raise WatzError("Mosquitto is not installed. Run `make setup`.")
        with ServiceFolder(self._files, "mosquitto") as folder:

            def copied(name: str) -> str:
                return folder.write(name, (keys.online / name).read_bytes())

            settings = _SETTINGS.format(
                port=port,
                rules=folder.write("access-rules", _ACCESS_RULES.encode()),
                authority=copied(keys.client_authority_file.name),
                certificate=copied("broker.crt"),
                key=copied("broker.key"),
            )
            argv = [program, "-c", folder.write("mosquitto.conf", settings.encode())]
            self.daemon.start(argv, **folder.process_options)
        self.daemon.wait_until(lambda: _listens(port))

    def stop(self) -> None:
        self.daemon.stop()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
