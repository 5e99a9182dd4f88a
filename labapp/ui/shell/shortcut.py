"""Puts the lab among this user's applications."""

import plistlib
import re
import shlex
import sys
from pathlib import Path

from PySide6.QtCore import QFile, QStandardPaths

from labapp.errors import LabError
from labapp.shipped import shipped

ICON = shipped("resources", "icons", "labapp.png")


def add_shortcut(program: Path) -> Path:
    menu = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation)
    folder = Path.home() / "Applications" if sys.platform == "darwin" else Path(menu)
    write = {"win32": windows_link, "darwin": mac_application}.get(sys.platform, desktop_entry)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return write(program, folder)
    except OSError as error:
        raise LabError(f"No shortcut could be made in {folder}: {error.strerror}.") from error


def desktop_entry(program: Path, folder: Path) -> Path:
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", str(program)).replace("%", "%%")
    keys = {
        "Type": "Application",
        "Name": "Layer Lab",
        "Comment": "Build, train and look inside neural networks",
        "Exec": f'"{quoted}" %f',
        "Icon": str(ICON),
        "Categories": "Education;ArtificialIntelligence;",
        "StartupWMClass": "Layer Lab",
    }
    lines = (f"{key}={value}\n".replace("\\", "\\\\") for key, value in keys.items())
    path = folder / "layer-lab.desktop"
    path.write_text("[Desktop Entry]\n" + "".join(lines), "utf-8")
    return path


def windows_link(program: Path, folder: Path) -> Path:
    path, file = folder / "Layer Lab.lnk", QFile(program)
    path.unlink(missing_ok=True)
    if not file.link(path):
        raise OSError(None, file.errorString())
    return path


def mac_application(program: Path, folder: Path) -> Path:
    from PIL import Image

    contents = folder / "Layer Lab.app" / "Contents"
    for part in ("MacOS", "Resources"):
        (contents / part).mkdir(parents=True, exist_ok=True)
    script = contents / "MacOS" / "layer-lab"
    script.write_text(f"#!/bin/sh\nexec {shlex.quote(str(program))}\n", "utf-8")
    script.chmod(0o755)
    with Image.open(ICON) as icon:
        icon.save(contents / "Resources" / "labapp.icns")
    described = {
        "CFBundleName": "Layer Lab",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": script.name,
        "CFBundleIconFile": "labapp.icns",
        "LSArchitecturePriority": ["arm64", "x86_64"],  # or a script is started under Rosetta
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(described))
    return contents.parent
