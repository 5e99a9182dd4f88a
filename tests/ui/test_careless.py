import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap a process's memory")
@pytest.mark.parametrize("design", ["weights", "batch"])
def test_the_largest_network_on_a_small_computer_trains_pauses_saves_and_quits(design):
    command = [sys.executable, "-m", "tests.ui.careless", design]
    folder = Path(__file__).parents[2]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr
    figures = json.loads(run.stdout.splitlines()[-1])
    times = figures["seconds, by the clock and of CPU"]
    assert max(times[command][1] for command in ("Pause", "Reset", "Quit")) < 3  # not frozen
