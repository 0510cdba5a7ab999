"""A server's own folder, and the user that it runs as.

Root's servers run unprivileged, but the home may lie below a folder that only root can enter.
So a server inherits its folder as an open descriptor and reaches it through /proc. That takes no
capability and no namespace, and loosens nothing above the folder.
"""

import contextlib
import os
import pwd
from pathlib import Path
from typing import Any, Self

from watz_sdk.errors import WatzError
from watz_sdk.private_files import write_private


class ServiceFolder:
    def __init__(self, path: Path, user: str) -> None:
        self.path = path
        self._account = _unprivileged_account(user) if os.geteuid() == 0 else None

    def __enter__(self) -> Self:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.mkdir(mode=0o700, exist_ok=True)
        self._hand_over(self.path)
        self._descriptor = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    def inside(self, name: str) -> str:
        """The path by which the server finds a file."""
        return f"/proc/self/fd/{self._descriptor}/{name}"

    def write(self, name: str, content: bytes) -> str:
        write_private(self.path / name, content)
        self._hand_over(self.path / name)
        return self.inside(name)

    @property
    def process_options(self) -> dict[str, Any]:
        """For `subprocess`. The caller's variables, such as PGPORT, are kept from the server."""
        options = {"pass_fds": [self._descriptor], "cwd": "/", "env": {"PATH": os.defpath}}
        if self._account is None:
            return options
        user, group = self._account.pw_uid, self._account.pw_gid
        return options | {"user": user, "group": group, "extra_groups": []}

    def _hand_over(self, path: Path) -> None:
        if self._account is not None:
            os.chown(path, self._account.pw_uid, self._account.pw_gid, follow_symlinks=False)


def _unprivileged_account(user: str) -> pwd.struct_passwd:
    for name in (user, "nobody"):
        with contextlib.suppress(KeyError):
            return pwd.getpwnam(name)
    raise WatzError(f"There is no user {user} to run the server as. Run `make setup`.")
