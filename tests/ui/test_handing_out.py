import plistlib
import shlex
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest
from PySide6.QtWidgets import QTextBrowser

from labapp.cli.main import main
from labapp.data.samples import SAMPLES
from labapp.ui.shell.about import show_about
from labapp.ui.shell.shortcut import desktop_entry, mac_application
from tests.test_credits import DIRECT


def test_about_credits_every_sample_and_library(student):
    show_about(student.window)
    box = student.window.findChildren(QTextBrowser)[-1]
    for words in [*DIRECT, *(sample.credit for sample in SAMPLES.values()), "Inter"]:
        assert words.lower() in box.toPlainText().lower()
    box.window().close()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would change the real menu")
def test_the_command_adds_a_desktop_entry(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("sysconfig.get_path", lambda _: tmp_path)
    assert main(["shortcut"]) == 2
    (tmp_path / "layer-lab").touch()
    assert main(["shortcut"]) == 0
    entries = ConfigParser(interpolation=None)
    entries.read(tmp_path / "applications" / "layer-lab.desktop", "utf-8")
    assert shlex.split(entries["Desktop Entry"]["Exec"]) == [str(tmp_path / "layer-lab"), "%f"]
    assert Path(entries["Desktop Entry"]["Icon"]).is_file()


def test_a_desktop_entry_escapes_its_path(tmp_path):
    assert r'Exec="50%% \\$x" %f' in desktop_entry(Path("50% $x"), tmp_path).read_text("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="it runs a shell script")
def test_a_mac_application_starts_the_program(tmp_path):
    program = tmp_path / "Zoë's lab"
    program.write_text("#!/bin/sh\nexit 7\n")
    program.chmod(0o755)
    contents = mac_application(program, tmp_path) / "Contents"
    described = plistlib.loads((contents / "Info.plist").read_bytes())
    assert (contents / "Resources" / described["CFBundleIconFile"]).read_bytes()[:4] == b"icns"
    assert subprocess.call([contents / "MacOS" / described["CFBundleExecutable"]]) == 7
