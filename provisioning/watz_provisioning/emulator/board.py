"""One emulated board. Its folder holds its fuses, its disk and its consoles' output."""

import io
import os
import re
import secrets
import shutil
import signal
import subprocess
import tarfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from watz_provisioning.emulator.channel import ChannelError, Sink, run_command
from watz_provisioning.emulator.flash import write_flash
from watz_provisioning.firmware.signing import BootChain
from watz_provisioning.ports import free_port
from watz_provisioning.processes import Daemon
from watz_sdk.errors import WatzError
from watz_sdk.paths import built
from watz_sdk.private_files import write_private

# Where QEMU's user-mode network shows the host's loopback.
HOST_ADDRESS = "10.0.2.2"

# What stands in for a sensor.
STREAM = "readings"

_CHANNEL_PORT = 7000
_DISK_SIZE = "2G"
_MEMORY_MIB = {"small": 768, "large": 1536}
_UP_MESSAGE = b"WATZ board is up"
# As TF-A, OP-TEE and Linux word it.
_BOOT_FAILURE = re.compile(rb"(ERROR: |E/TC.* Panic|Kernel panic).*\n")


@dataclass(frozen=True)
class Site:
    """How a board finds its verifier."""

    verifier_port: int
    authority: bytes
    runs_agent: bool = True
    settings: str = ""  # more lines for watz.conf


@dataclass(frozen=True)
class Result:
    status: int
    stdout: bytes
    stderr: bytes


class Board:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.console = folder / "console.log"
        self.secure_console = folder / "secure-console.log"
        self.disk = folder / "disk.img"
        self._qemu = Daemon("qemu", folder)
        self._channel = folder / "channel"

    @property
    def running(self) -> bool:
        return self._qemu.running

    def power_on(
        self,
        chain: BootChain,
        site: Site | None = None,
        *,
        count_instructions: bool = False,
        console_port: int | None = None,
        qemu_options: Sequence[str] = (),
    ) -> None:
        """With `count_instructions`, the board has one CPU, and an instruction takes 1 ns.

        With `console_port`, its first serial port can be reached there, on loopback.
        """
        if self.running:
            return
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        port, token = free_port(), secrets.token_hex(16)
        for stale in (self._channel, self.console, self.secure_console):
            stale.unlink(missing_ok=True)
        write_private(self._channel, f"{port} {token}".encode())
        write_flash(self.folder / "flash.bin", self.folder / "fuses.bin", chain)
        _write_site_disk(self.folder / "site.tar", site, token)
        if not self.disk.exists():
            _format_disk(self.disk)

        cpus = ["-smp", "1", "-icount", "shift=0"] if count_instructions else ["-smp", "2"]
        command = _qemu_command(_MEMORY_MIB[chain.layout], port, console_port)
        self._qemu.start([*command, *cpus, *qemu_options], cwd=self.folder)

    def wait_until_up(self, timeout: float = 180) -> None:
        self._qemu.wait_until(self._has_booted, timeout)

    def power_off(self) -> None:
        """Let the disk catch up if the board answers, then cut the power."""
        if self.running:
            self._answers("sync")
        self._qemu.stop()

    def cut_power(self) -> None:
        self._qemu.stop(signal.SIGKILL)

    def stream(
        self,
        argv: Sequence[str],
        stdin: Iterable[bytes],
        stdout: Sink,
        stderr: Sink,
        timeout: float | None = None,
    ) -> int:
        port, token = self._channel.read_bytes().split()
        return run_command(int(port), token, argv, stdin, stdout, stderr, timeout)

    def run(self, *argv: str, stdin: bytes = b"", timeout: float = 300) -> Result:
        stdout, stderr = bytearray(), bytearray()
        status = self.stream(argv, [stdin], stdout.extend, stderr.extend, timeout)
        return Result(status, bytes(stdout), bytes(stderr))

    def output_of(self, *argv: str, stdin: bytes = b"") -> str:
        result = self.run(*argv, stdin=stdin)
        if result.status != 0:
            cause = result.stderr.decode(errors="replace").strip()
            raise WatzError(f"`{argv[0]}` ended with status {result.status} on the board: {cause}")
        return result.stdout.decode()

    def put(self, path: str, content: bytes) -> None:
        script = 'mkdir -p "${0%/*}" && cat > "$0" && chmod 700 "$0"'
        self.output_of("sh", "-c", script, path, stdin=content)

    def feed(self, lines: bytes, timeout: int = 30) -> None:
        """Write to the input stream, once an app has it open."""
        fifo = f"/etc/watz/{STREAM}"
        if self.run("timeout", str(timeout), "sh", "-c", f": >{fifo}").status != 0:
            raise WatzError(
                f"No app on {self.folder.name} reads the stream `{STREAM}`. Push one that does."
            )
        ending = b"" if lines.endswith(b"\n") else b"\n"
        self.output_of("sh", "-c", f"cat >{fifo}", stdin=lines + ending)

    def identify(self) -> tuple[str, str]:
        """The device id and the attestation key, in hex, as a factory would read them."""
        device_id, public_key = self.output_of("watzctl", "identify").split()
        return device_id, public_key

    def _has_booted(self) -> bool:
        for console in filter(Path.exists, (self.console, self.secure_console)):
            if failure := _BOOT_FAILURE.search(console.read_bytes()):
                cause = failure[0].decode(errors="replace").strip()
                raise WatzError(f"The board did not boot: {cause}")
        return self._answers()

    def _answers(self, command: str = "true") -> bool:
        # A connection made before Linux is up would wait for TCP's slow retries.
        if not self.console.exists() or _UP_MESSAGE not in self.console.read_bytes():
            return False
        try:
            return self.run(command, timeout=20).status == 0
        except ChannelError:
            return False


def _qemu_command(memory_mib: int, channel_port: int, console_port: int | None) -> list[str]:
    console = "file,path=console.log"
    if console_port:
        listener = f"host=127.0.0.1,port={console_port},server=on,wait=off"
        console = f"socket,{listener},logfile=console.log"
    forward = f"hostfwd=tcp:127.0.0.1:{channel_port}-:{_CHANNEL_PORT}"
    # fmt: off
    return [
        "qemu-system-aarch64", "-nodefaults", "-display", "none",
        # OP-TEE would prefer a seed in the device tree, which Linux can read, to its own.
        "-machine", "virt,secure=on,gic-version=3,acpi=off,dtb-randomness=off",
        "-cpu", "cortex-a53",
        "-m", str(memory_mib),
        # A reset would boot with the same random seed, so it powers the board off.
        "-no-reboot",
        "-chardev", f"{console},id=console",
        "-serial", "chardev:console", "-serial", "file:secure-console.log",
        "-drive", "if=pflash,unit=0,format=raw,file=flash.bin",
        "-kernel", str(built("board/Image")), "-initrd", str(built("board/initramfs.cpio")),
        "-append", "console=ttyAMA0 quiet panic=-1 cryptomgr.notests",
        "-drive", "if=virtio,format=raw,file=disk.img",
        "-drive", "if=virtio,format=raw,readonly=on,file=site.tar",
        "-netdev", f"user,id=net,ipv6=off,{forward}",
        "-device", "virtio-net-pci,netdev=net,romfile=",
        "-device", "virtio-rng-pci",
    ]
    # fmt: on


def _write_site_disk(path: Path, site: Site | None, token: str) -> None:
    files = {"devd-token": token.encode()}
    if site is not None:
        files["authority.pem"] = site.authority
        files["watz.conf"] = (
            f"verifier = https://{HOST_ADDRESS}:{site.verifier_port}\n"
            "authority = /etc/watz/authority.pem\n"
            f"stream *.{STREAM} = /etc/watz/{STREAM}\n"
            f"{site.settings}"
        ).encode()
    if site is None or not site.runs_agent:
        files["no-agent"] = b""
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        fifo = tarfile.TarInfo(STREAM)
        fifo.type = tarfile.FIFOTYPE
        archive.addfile(fifo)


def _format_disk(disk: Path) -> None:
    # An ordinary user's PATH lacks the system's own tools.
    mkfs = shutil.which("mkfs.ext4", path=f"{os.defpath}:/usr/sbin:/sbin")
    if mkfs is None:
        raise WatzError("mkfs.ext4 is not installed. Run `make setup`.")
    unfinished = disk.with_suffix(".new")
    unfinished.write_bytes(b"")
    result = subprocess.run(
        [mkfs, "-qF", "-E", "lazy_journal_init", unfinished, _DISK_SIZE],
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        raise WatzError(f"Could not make the board's disk: {result.stderr.strip()}")
    unfinished.rename(disk)
