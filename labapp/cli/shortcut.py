"""labapp shortcut"""

import argparse
import sys
import sysconfig
from pathlib import Path

from labapp.errors import LabError


def declare(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It needs no administrator. To undo it, delete the file that it names."


def run(arguments: argparse.Namespace) -> int:
    from labapp.ui.shell.shortcut import add_shortcut

    is_standalone = getattr(sys, "frozen", False)
    folder = Path(sys.executable).parent if is_standalone else Path(sysconfig.get_path("scripts"))
    program = folder / ("layer-lab.exe" if sys.platform == "win32" else "layer-lab")
    if not program.is_file():
        raise LabError(f"There is no {program} to start the lab with. Install the lab again.")
    print(f"Layer Lab is now among your applications: {add_shortcut(program)}")
    return 0
