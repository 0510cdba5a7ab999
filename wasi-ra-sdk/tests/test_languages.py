"""`watz new` and `watz build`, for each language."""

import os
import shutil
import subprocess
import sys

import pytest

from watz_provisioning.dev_fleet import DevFleet
from watz_sdk import wasm
from watz_sdk.build import build_project
from watz_sdk.cli.main import main
from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import sha256
from watz_sdk.paths import BUILD_ROOT, SDK_ROOT, SOURCE_ROOT
from watz_sdk.project import LANGUAGES, load_project

SDK_PRODUCTS = "aotc host wasi-sysroot wasi-libcxx.stamp rust rust.stamp go"


def new(folder, language="c", *words):
    assert main(["new", str(folder), "--lang", language, *words]) == 0
    return folder


@pytest.fixture(scope="module")
def other_checkout(tmp_path_factory):
    """Runs `watz` from a checkout in another folder, which has only what `make sdk` builds."""
    root = tmp_path_factory.mktemp("checkout")
    for part in ("wasi-ra-sdk", "provisioning"):
        shutil.copytree(
            SOURCE_ROOT / part, root / part, ignore=shutil.ignore_patterns("__pycache__")
        )
    (root / "build").mkdir()
    for name in SDK_PRODUCTS.split():
        (root / "build" / name).symlink_to(BUILD_ROOT / name)
    program = f"""from watz_sdk.paths import SOURCE_ROOT
assert SOURCE_ROOT.name == {root.name!r}
from watz_sdk.cli.main import main
exit(main())"""

    def run(folder, *words, **variables):
        variables["PYTHONPATH"] = f"{root}/wasi-ra-sdk:{root}/provisioning"
        options = {"cwd": folder, "env": os.environ | variables, "timeout": 1200, "text": True}
        return subprocess.check_output([sys.executable, "-c", program, *words], **options)

    return run


@pytest.mark.parametrize("language", LANGUAGES)
def test_module_is_the_same_from_another_folder_checkout_and_environment(
    language, other_checkout, tmp_path
):
    first = build_project(new(tmp_path / "app", language)).read_bytes()
    elsewhere = tmp_path / "deeper" / "a b é"
    elsewhere.mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet", elsewhere], check=True)
    other_checkout(elsewhere, "new", ".", "--lang", language, "--name", "app")
    other_checkout(
        elsewhere,
        "build",
        RUSTFLAGS="-Copt-level=0",
        CARGO_PROFILE_RELEASE_OPT_LEVEL="0",
        CARGO_HOME=str(tmp_path / "cargo"),
        GOFLAGS="-gcflags=-N",
        GOOS="linux",
    )
    assert (elsewhere / "app.wasm").read_bytes() == first
    (names,) = wasm.custom_sections(first, "name")
    assert b"main" in names and b"_ZN3std" not in names and b"_ZNSt" not in names


def test_new_build_run_and_push_need_no_firmware(other_checkout, tmp_path):
    (tmp_path / "key").write_text("12345")
    other_checkout(tmp_path, "new", "app")
    output = other_checkout(tmp_path, "run", "app", "--secret", "default=key")
    assert output == "Received a secret of 5 bytes.\n"

    services = DevFleet(tmp_path / "fleet").services
    try:
        services.start()
        fleet = {"WATZ_URL": services.url, "WATZ_TOKEN": services.token}
        fleet["WATZ_CA"] = str(services.authority_file)
        pushed = other_checkout(tmp_path, "push", "app", "--app", "app", "--to", "all", **fleet)
    finally:
        services.stop()
    assert sha256((tmp_path / "app/app.wasm").read_bytes()).hex() in pushed

    command = ["make", "--dry-run", "--always-make", "sdk-products"]
    steps = subprocess.check_output(command, cwd=SOURCE_ROOT, text=True)
    assert "building host-port" in steps
    assert not any(f"building {part}" in steps for part in ("optee", "tfa", "uboot", "sysroot"))


def test_name_comes_from_the_folder_and_nothing_is_overwritten(tmp_path, capsys):
    folder = new(tmp_path / "My App (2)")
    assert load_project(folder).name == "my-app-2"
    (folder / "main.c").write_text("mine")
    assert main(["new", str(folder)]) == 1
    assert "is not empty" in capsys.readouterr().err
    assert (folder / "main.c").read_text() == "mine"
    assert main(["new", str(tmp_path / "other"), "--name", 'a"b']) == 1
    assert not (tmp_path / "other").exists()


def test_cpp_app_may_have_c_files(tmp_path):
    app = new(tmp_path / "app", "cpp")
    (app / "main.cpp").write_text('extern "C" int f();\nint main() { return *new int(f()); }')
    (app / "f.c").write_text("int f(void) { int class = 7; return class; }")
    (app / "watz.toml").write_text('name = "app"\nlanguage = "cpp"\nsources = ["*.cpp", "*.c"]')
    assert subprocess.run([SOURCE_ROOT / ".venv/bin/watz", "run", app]).returncode == 7


def test_build_renews_the_copy_of_the_library(tmp_path):
    app = new(tmp_path / "app", "go")
    (app / ".watz/sdk/watz.go").write_text("old")
    (app / ".watz/sdk/gone.go").write_text("old")
    build_project(app)
    assert (app / ".watz/sdk/watz.go").read_bytes() == (SDK_ROOT / "go/watz.go").read_bytes()
    assert not (app / ".watz/sdk/gone.go").exists()


def test_build_spares_a_library_that_is_linked_in_place_of_the_copy(tmp_path):
    app = new(tmp_path / "app", "go")
    own = (app / ".watz/sdk").rename(tmp_path / "own")
    (app / ".watz/sdk").symlink_to(own)
    for name in ("watz.go", "added.go"):
        (own / name).write_text("mine")
    with pytest.raises(WatzError, match="Remove the link"):
        build_project(app)
    assert (own / "watz.go").read_text() == (own / "added.go").read_text() == "mine"


@pytest.mark.parametrize(
    ("language", "file", "source", "message", "diagnostic"),
    [
        ("cpp", "main.cpp", "int main() { throw 1; }", "did not build", "exceptions disabled"),
        ("rust", "src/main.rs", "fn main() { oops }", "did not build", "src/main.rs:1"),
        (
            "rust",
            "src/main.rs",
            'extern "C" { fn fork(); } fn main() { unsafe { fork() } }',
            "does not have: 'env.fork'",
            "",
        ),
        ("go", "main.go", "package main\nfunc main() { oops }", "did not build", "main.go:2"),
        ("go", "main.go", "package library", "An app is a `package main`", ""),
        (
            "go",
            "main.go",
            "package main\n//go:wasmimport gojs debug\nfunc f(int32)\nfunc main() { f(1) }",
            "does not have: 'gojs.debug'",
            "",
        ),
    ],
    ids=["exception", "rust-syntax", "rust-import", "go-syntax", "go-library", "go-import"],
)
def test_failed_build_says_why(tmp_path, capfd, language, file, source, message, diagnostic):
    app = new(tmp_path / "app", language)
    (app / file).write_text(source)
    with pytest.raises(WatzError, match=message):
        build_project(app)
    assert diagnostic in capfd.readouterr().err
    assert not (app / "app.wasm").exists()
