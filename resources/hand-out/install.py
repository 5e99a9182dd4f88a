"""Installs Layer Lab for this user, from the wheels beside this file. It needs no network."""

import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

WHEELS = Path(__file__).resolve().parent / "wheels"
WEIGHTS = WHEELS.with_name("pretrained")  # there only if the teacher has added them
FOLDER = Path.home() / ".layer-lab"  # short, as Windows limits the length of a path
PYTHON = FOLDER / ("Scripts" if sys.platform == "win32" else "bin") / "python"


def install() -> bool:
    lab = next(WHEELS.glob("labapp-*.whl"), None)
    if lab is None:
        print("The wheels folder is missing. Unpack or copy the whole folder, then try again.")
        return False
    print(f"Installing Layer Lab into {FOLDER}", flush=True)
    venv.create(FOLDER, with_pip=True, symlinks=sys.platform != "win32")
    pip = [PYTHON, "-m", "pip", "--isolated", "install", "--no-index", "--force-reinstall"]
    if subprocess.call([*pip, "--quiet", "--find-links", WHEELS, lab]):
        version = "{}.{}".format(*sys.version_info)
        print(f"It did not install. Was this folder gathered for Python {version} on this system?")
        return False
    labapp = [PYTHON, "-I", "-m", "labapp"]
    if WEIGHTS.is_dir() and subprocess.call([*labapp, "fetch", "--from", WEIGHTS]):
        print("The lab is installed without the pretrained weights.")
    return not subprocess.call([*labapp, "shortcut"])


if __name__ == "__main__":
    worked = install()
    if sys.platform == "win32" and sys.stdin.isatty():
        with suppress(EOFError):  # Windows counts NUL as a terminal
            input("Press Enter to close.")  # after a double-click, the console would vanish unread
    sys.exit(not worked)
