"""`watz new`"""

import argparse
import re
import shlex
import shutil
from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import check_name
from watz_sdk.paths import SDK_ROOT
from watz_sdk.project import FILE_NAME, LANGUAGES
from watz_sdk.support_folder import refresh_support_folder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path, help="a new or empty folder")
    parser.add_argument("--lang", choices=LANGUAGES, default="c", help="default: c")
    parser.add_argument("--name", help="the app's name (default: made from the folder's)")


def run(args: argparse.Namespace) -> int:
    folder: Path = args.directory
    name = _name_for(folder) if args.name is None else args.name
    check_name(name, "app name")
    if folder.exists() and any(entry.name != ".git" for entry in folder.iterdir()):
        raise WatzError(f"{folder} is not empty, and nothing is overwritten. Name a new folder.")

    template = SDK_ROOT / "templates" / args.lang
    for source in filter(Path.is_file, template.rglob("*")):
        target = folder / source.relative_to(template)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    settings = folder / FILE_NAME
    settings.write_text(settings.read_text().replace('name = "app"', f'name = "{name}"'))
    (folder / ".gitignore").write_text("*.wasm\n")
    refresh_support_folder(folder, args.lang)
    print(f"Made the app {name} in {folder}. Run it, with any file as its secret:")
    print(f"    watz run {shlex.quote(str(folder))} --secret default=FILE")
    return 0


def _name_for(folder: Path) -> str:
    words = re.findall("[a-z0-9][a-z0-9_]*", folder.resolve().name.lower())
    return "-".join(words)[:32] or "app"
