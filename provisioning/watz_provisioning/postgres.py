"""A private PostgreSQL on loopback, behind a password."""

import shutil
import signal
import subprocess
from pathlib import Path

from watz_provisioning.processes import Daemon
from watz_provisioning.service_folder import ServiceFolder
from watz_sdk.errors import WatzError
from watz_sdk.private_files import kept_password

_DEBIAN_VERSIONS = Path("/usr/lib/postgresql")


class Postgres:
    def __init__(self, folder: Path) -> None:
        self.daemon = Daemon("postgres", folder)
        self._folder = folder
        self._data = folder / "files" / "data"

    def url(self, port: int) -> str:
        return f"postgresql://watz:{self._password}@127.0.0.1:{port}/postgres?sslmode=disable"

    def start(self, port: int) -> None:
        programs = self._programs()
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": port,
            "unix_socket_directories": "",  # a socket's path is short, and a home's may not be
            "shared_buffers": "128MB",
            "random_page_cost": 1.1,  # the default is for spinning disks
        }
        with ServiceFolder(self._data.parent, "postgres") as folder:
            if not self._data.exists():
                self._create_cluster(programs, folder)
            options = [f"--{name}={value}" for name, value in settings.items()]
            argv = [str(programs / "postgres"), "-D", folder.inside("data"), *options]
            self.daemon.start(argv, **folder.process_options)
        self.daemon.wait_until(self._is_ready)

    def stop(self) -> None:
        self.daemon.stop(signal.SIGINT, patience=60)  # SIGTERM would wait for every client

    @property
    def _password(self) -> str:
        return kept_password(self._folder / "password")

    def _create_cluster(self, programs: Path, folder: ServiceFolder) -> None:
        # Made under another name, so that an interrupted start leaves no half cluster in use.
        draft = folder.path / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        argv = [
            str(programs / "initdb"),
            f"--pgdata={folder.inside(draft.name)}",
            f"--pwfile={folder.write('password', self._password.encode())}",
            *("--username=watz", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"),
            "--no-sync",
        ]
        done = subprocess.run(argv, capture_output=True, text=True, **folder.process_options)
        (folder.path / "password").unlink()
        if done.returncode != 0:
            raise WatzError(f"Could not create the database in {folder.path}:\n{done.stderr}")
        draft.rename(self._data)

    def _is_ready(self) -> bool:
        try:
            lines = (self._data / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return False
        return len(lines) >= 8 and lines[0] == str(self.daemon.pid) and lines[7].strip() == "ready"

    def _programs(self) -> Path:
        """The folder of the version that made the cluster, or else of the newest."""
        made_by = self._data / "PG_VERSION"
        version = made_by.read_text().strip() if made_by.exists() else "[0-9]*"
        if found := list(_DEBIAN_VERSIONS.glob(f"{version}/bin/initdb")):
            return max(found, key=lambda path: float(path.parents[1].name)).parent
        if on_path := shutil.which("initdb"):
            return Path(on_path).resolve().parent
        raise WatzError("PostgreSQL is not installed. Run `make setup`.")
