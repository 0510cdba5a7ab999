import subprocess
from pathlib import Path

import pytest

from watz_sdk.build import build_project
from watz_sdk.compiler import compile_module

KERNELS = Path(__file__).parents[1]


def build(program: Path, *command: str) -> Path:
    subprocess.run([*command, *sorted(KERNELS.glob("*.c")), "-lm", "-o", program], check=True)
    return program


def checksums(program: Path, *names: str) -> dict[str, float]:
    output = subprocess.check_output([program, *names], text=True)
    rows = [line.split() for line in output.splitlines()]
    assert all(int(nanoseconds) > 0 for _, nanoseconds, _ in rows)
    return {name: float(checksum) for name, _, checksum in rows}


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return build(tmp_path_factory.mktemp("kernels") / "native", "gcc", "-O3")


def test_checksums_survive_other_rounding_and_no_kernel_overflows(native, tmp_path):
    flags = ("-O2", "-ffast-math", "-fsanitize=undefined", "-fsanitize-trap=all")
    expected = checksums(native)
    assert len(set(expected.values())) == 22
    assert checksums(build(tmp_path / "other", "clang-19", *flags)) == pytest.approx(expected, 1e-9)


def test_kernel_gives_the_same_checksum_alone(native):
    everything = checksums(native)
    assert checksums(native, "fft", "lu") == {name: everything[name] for name in ("fft", "lu")}


def test_unknown_name_is_refused_before_any_work(native):
    result = subprocess.run([native, "lu", "nothing"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "no kernel 'nothing'. Choose from: matmul" in result.stderr


def test_kernels_compile_for_the_board(tmp_path):
    wasm = build_project(KERNELS, tmp_path / "kernels.wasm").read_bytes()
    assert compile_module(wasm).startswith(b"\0aot")
