"""A private Mosquitto on loopback, where a certificate decides which topics a client may use."""

import json
import os
import shutil
import signal
import socket
from pathlib import Path

from watz_provisioning.fleet_keys import GATEWAY_NAME, FleetKeys
from watz_provisioning.ports import free_port
from watz_provisioning.processes import Daemon
from watz_provisioning.service_folder import ServiceFolder
from watz_sdk.errors import WatzError
from watz_sdk.formats.mqtt import BANNED_ROLE, CONTROL_TOPIC

_PLUGIN = "mosquitto_dynamic_security.so"
_TLS_FILES = ("board-authorities.crt", "gateway-authorities.crt", "broker.crt", "broker.key")

_ACCESS_RULES = f"""\
pattern read watz/%u/down/#
pattern write watz/%u/up/#
pattern read results/+/%u

user {GATEWAY_NAME}
topic read watz/+/up/#
topic write watz/+/down/#
topic write results/#
"""

_SETTINGS = """\
allow_anonymous false
acl_file {rules}
plugin {plugin}
plugin_opt_config_file {bans}
persistence false
retain_available false
max_packet_size 1048576
max_inflight_messages 1000
max_queued_messages 100000
max_queued_bytes 33554432
set_tcp_nodelay true
log_dest stderr

listener {port} 127.0.0.1
cafile {folder}board-authorities.crt
certfile {folder}broker.crt
keyfile {folder}broker.key
require_certificate true
use_identity_as_username true
# Otherwise one board could take over another's session.
use_username_as_clientid true

# For the verifier's replicas, which share a certificate but need a client id each.
listener {gateway_port} 127.0.0.1
cafile {folder}gateway-authorities.crt
certfile {folder}broker.crt
keyfile {folder}broker.key
require_certificate true
use_identity_as_username true
"""


class Broker:
    def __init__(self, folder: Path) -> None:
        self.daemon = Daemon("mosquitto", folder)
        self._files = folder / "files"
        self._gateway_port_file = folder / "gateway-port"

    @property
    def gateway_port(self) -> int:
        return int(self._gateway_port_file.read_text())

    def start(self, port: int, keys: FleetKeys, gateway_port: int | None = None) -> None:
        """Without `gateway_port`, keep the one from before or take a free one."""
        # Debian puts it in /usr/sbin, which an ordinary user's PATH lacks.
        program = shutil.which(
            "mosquitto", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
        )
        plugin = next(Path("/usr/lib").glob(f"*/{_PLUGIN}"), None)
        if program is None or plugin is None:
            raise WatzError("Mosquitto is not installed. Run `make setup`.")
        with ServiceFolder(self._files, "mosquitto") as folder:
            if gateway_port or not self._gateway_port_file.exists():
                self._gateway_port_file.write_text(str(gateway_port or free_port()))
            _copy_tls_files(folder, keys)
            settings = _SETTINGS.format(
                port=port,
                gateway_port=self.gateway_port,
                plugin=plugin,
                folder=folder.inside(""),
                rules=folder.write("access-rules", _ACCESS_RULES.encode()),
                bans=folder.write("bans.json", _no_bans()),  # the gateway sends them again
            )
            argv = [program, "-c", folder.write("mosquitto.conf", settings.encode())]
            self.daemon.start(argv, **folder.process_options)
        self.daemon.wait_until(lambda: _listens(port) and _listens(self.gateway_port))

    def reload(self, keys: FleetKeys) -> None:
        """Take up a new certificate, with no connection lost. Authorities wait for a restart."""
        if pid := self.daemon.pid:
            with ServiceFolder(self._files, "mosquitto") as folder:
                _copy_tls_files(folder, keys)
            os.kill(pid, signal.SIGHUP)

    def stop(self) -> None:
        self.daemon.stop()


def _copy_tls_files(folder: ServiceFolder, keys: FleetKeys) -> None:
    for name in _TLS_FILES:
        folder.write(name, (keys.online / name).read_bytes())


def _no_bans() -> bytes:
    """The plugin's first state. It passes on to the access rules whatever it does not allow."""

    def role(name: str, topic: str, *, allow: bool) -> dict[str, object]:
        kinds = ("publishClientSend", "publishClientReceive", "subscribePattern")
        acls = [{"acltype": kind, "topic": topic, "allow": allow} for kind in kinds]
        return {"rolename": name, "acls": acls}

    actions = ("publishClientSend", "publishClientReceive", "subscribe", "unsubscribe")
    state = {
        "defaultACLAccess": dict.fromkeys(actions, False),
        "roles": [
            role("control", f"{CONTROL_TOPIC}/#", allow=True),
            role(BANNED_ROLE, "#", allow=False),
        ],
        "clients": [{"username": GATEWAY_NAME, "roles": [{"rolename": "control"}]}],
    }
    return json.dumps(state).encode()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
