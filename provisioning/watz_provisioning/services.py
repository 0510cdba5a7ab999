"""PostgreSQL, Mosquitto and the verifier, as child processes under one home folder."""

import contextlib
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from watz_provisioning.broker import Broker
from watz_provisioning.fleet_keys import FleetKeys
from watz_provisioning.ports import free_port
from watz_provisioning.postgres import Postgres
from watz_provisioning.processes import Daemon
from watz_sdk.client import Client
from watz_sdk.errors import WatzError
from watz_sdk.private_files import kept_password, locked, write_private

# QEMU's user network shows the host's loopback to a guest as 10.0.2.2.
TLS_NAMES = ("127.0.0.1", "localhost", "10.0.2.2")
_SERVERS = ("verifier", "broker", "gateway", "database")


class Services:
    def __init__(
        self,
        home: Path,
        board_facing_host: str = "127.0.0.1",
        *,
        development: bool = True,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        """`variables` are further settings of the verifier."""
        self.home = home.absolute()
        self.keys = FleetKeys(self.home / "keys")
        self._folder = self.home / "services"
        self.database = Postgres(self._folder / "postgres")
        self.broker = Broker(self._folder / "mosquitto")
        self.verifier = Daemon("verifier", self._folder)
        self._token_file = self._folder / "operator-token"
        self._ports_file = self._folder / "ports.json"
        self._board_facing_host = board_facing_host
        self._development = development
        self._variables = dict(variables or {})

    @property
    def running(self) -> bool:
        return all(d.running for d in (self.database.daemon, self.broker.daemon, self.verifier))

    @property
    def port(self) -> int:
        return self._port_of("verifier")

    @property
    def broker_port(self) -> int:
        return self._port_of("broker")

    @property
    def database_port(self) -> int:
        return self._port_of("database")

    @property
    def url(self) -> str:
        return f"https://127.0.0.1:{self.port}"

    @property
    def database_url(self) -> str:
        return self.database.url(self._port_of("database"))

    @property
    def token(self) -> str:
        return self._read(self._token_file)

    @property
    def authority_file(self) -> Path:
        return self.keys.authority_file

    def client(self) -> Client:
        return Client(self.url, self.token, self.authority_file)

    def start(self) -> None:
        """Return once boards and operators can be served. A failure leaves nothing running."""
        try:
            with locked(self._folder):
                if not self.running:
                    self._start_afresh()
                self._wait_until_ready()
        except OSError as error:
            raise WatzError(
                f"Could not use {error.filename or self.home}: {error.strerror}. "
                "Set WATZ_HOME to a folder of your own."
            ) from None

    def stop(self) -> None:
        if self._folder.exists():
            with locked(self._folder):
                self._stop_all()

    def start_replica(self, replica: Daemon, port: int, variables: Mapping[str, str] = {}) -> None:
        """Start a verifier on this fleet's servers. `stop` ends only `self.verifier`."""
        environment = self.verifier_environment() | {
            "WATZ_LISTEN": f"127.0.0.1:{port}",
            **variables,
        }
        replica.start([sys.executable, "-P", "-m", "watz_verifier"], environment, cwd="/")
        with Client(f"https://127.0.0.1:{port}", self.token, self.authority_file) as client:
            replica.wait_until(client.is_ready)

    def _start_afresh(self) -> None:
        self._stop_all()  # a survivor might hold the address of a server that now has to move
        self.keys.create_missing([*dict.fromkeys([*TLS_NAMES, self._board_facing_host])])
        kept_password(self._token_file)
        self._choose_ports()
        try:
            self.broker.start(self.broker_port, self.keys, self._port_of("gateway"))
            self.database.start(self._port_of("database"))
            self.start_replica(self.verifier, self.port)
        except BaseException:
            self._stop_all()
            raise

    def _wait_until_ready(self) -> None:
        with self.client() as client:
            self.verifier.wait_until(client.is_ready)

    def _stop_all(self) -> None:
        with contextlib.ExitStack() as stack:  # stops the rest even if one fails
            for server in (self.database, self.broker, self.verifier):
                stack.callback(server.stop)

    def verifier_environment(self) -> dict[str, str]:
        return os.environ | {
            "WATZ_DATABASE_URL": self.database_url,
            "WATZ_KEYS": str(self.keys.online),
            "WATZ_TOKEN_FILE": str(self._token_file),
            "WATZ_BROKER": f"127.0.0.1:{self.broker.gateway_port}",
            "WATZ_BROKER_FOR_BOARDS": f"{self._board_facing_host}:{self.broker_port}",
            "WATZ_DEVELOPMENT": "1" if self._development else "0",
            **self._variables,
        }

    def _choose_ports(self) -> None:
        """Keep each port that is still free, because boards and shells remember them."""
        before = json.loads(self._ports_file.read_text()) if self._ports_file.exists() else {}
        ports = {server: free_port(before.get(server, 0)) for server in _SERVERS}
        write_private(self._ports_file, json.dumps(ports).encode())

    def _port_of(self, server: str) -> int:
        return int(json.loads(self._read(self._ports_file))[server])

    def _read(self, path: Path) -> str:
        try:
            return path.read_text()
        except FileNotFoundError:
            raise WatzError(f"Nothing was started in {self.home}. Run `watz dev up`.") from None
