import sys
from pathlib import Path

import pytest

from labapp.cli import system_libraries
from labapp.cli.main import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt brings all it needs")


@pytest.mark.parametrize(
    ("platform", "missing", "ending"),
    [
        ("", ["libEGL.so.1", "libxcb-cursor.so.0"], "apt-get install libegl1 libxcb-cursor0"),
        ("offscreen", ["libEGL.so.1", "libxcb-cursor.so.0"], "apt-get install libegl1"),
        ("", [], "no screen to open the window on. `labapp train` needs none."),
    ],
)
def test_what_the_window_lacks_is_named(platform, missing, ending, monkeypatch, capsys):
    def load(library):
        if library in missing:
            raise OSError(library)

    monkeypatch.setattr("labapp.cli.system_libraries.ctypes", type("Loader", (), {"CDLL": load}))
    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.delenv("DISPLAY", raising=False)
    assert main([]) == 2
    assert capsys.readouterr().err.endswith(ending + "\n")


def test_the_set_up_script_installs_every_library_that_is_checked_for():
    script = (Path(__file__).parents[2] / "resources" / "set-up.sh").read_text()
    needed = (system_libraries.ALWAYS | system_libraries.ON_X11).values()
    assert [package for package in needed if package not in script] == []
