"""The programs that ports.mk builds, as apps on a board."""

import dataclasses
import io
import tarfile

from watz_provisioning.emulator.direct_launch import hand_over
from watz_sdk.paths import BUILD_ROOT, built
from watz_sdk.project import embedded_settings

from ..board.harness import unique

SOURCES = BUILD_ROOT / "src"


def module_of(program):
    return built(f"ports/{program}.wasm")


def archive_of(files):
    """`files` maps a path in the archive to its bytes, or to a file or folder to copy."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, source in files.items():
            for end in (index for index, letter in enumerate(name) if letter == "/"):
                folder = tarfile.TarInfo(name[:end])
                folder.type, folder.mode = tarfile.DIRTYPE, 0o755
                archive.addfile(folder)
            if isinstance(source, bytes):
                entry = tarfile.TarInfo(name)
                entry.size = len(source)
                archive.addfile(entry, io.BytesIO(source))
            else:
                archive.add(source, name)
    return content.getvalue()


class App:
    """One app name, and so one volume, under which programs run in turn."""

    def __init__(self, bench, **limits):
        """`limits` replace those of each module's manifest."""
        self.bench, self.limits = bench, limits
        self.name = unique("port")

    def documents(self, program, *arguments, environment=()):
        wasm = module_of(program).read_bytes()
        manifest = dataclasses.replace(embedded_settings(wasm).manifest, **self.limits)
        return self.bench.documents(
            wasm, *arguments, environment=environment, app=self.name, manifest=manifest
        )

    def run(self, program, *arguments, environment=(), stdin=b""):
        board = self.bench.board
        command = hand_over(board, self.documents(program, *arguments, environment=environment))
        return board.run(*command, stdin=stdin, timeout=3600)

    def output_of(self, program, *arguments, **options):
        result = self.run(program, *arguments, **options)
        assert result.status == 0, result.stderr
        return result.stdout

    def unpack(self, archive):
        self.output_of("untar", stdin=archive)
