import os
import random
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from labapp.errors import LabError
from labapp.files import write_text
from labapp.project import lab_file
from tests.project.every_kind import folder_of
from tests.training.runs import assert_same_run

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions and limits")
ORIGINAL = folder_of(1) / "pictures.lab"
KILLS = int(os.environ.get("KILLS", 36))
SAVING = """
import itertools, sys
from dataclasses import replace
from pathlib import Path
from labapp.project import lab_file
path = Path(sys.argv[1])
work = lab_file.load(path)
for count in itertools.count(work.runs.looks["saves"] + 1):
    lab_file.save(replace(work, runs=replace(work.runs, looks={"saves": count})), path)
    print(count, flush=True)
"""


@posix_only
def test_saving_keeps_the_permissions_and_the_link(tmp_path):
    path, link = tmp_path / "mine.lab", tmp_path / "link.lab"
    path.touch()
    path.chmod(0o640)
    link.symlink_to(path)
    write_text(link, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == (
        "new",
        0o640,
        True,
    )


def test_a_read_only_file_is_left_alone(tmp_path):
    write_text(path := tmp_path / "handout.lab", "old")
    path.chmod(0o444)
    with pytest.raises(LabError, match=r"handout\.lab is read-only"):
        write_text(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_saving_clears_what_a_killed_save_of_that_file_left(tmp_path, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(Path, "replace", lambda *_: None)
        killed.setattr(Path, "unlink", lambda *_, **__: None)
        for name in ("a", "a", "b"):
            write_text(tmp_path / name, name)
    write_text(tmp_path / "a", "a")
    assert [each.read_text() for each in tmp_path.glob(".*")] == ["b"]


@posix_only
def test_running_out_of_room_half_way_leaves_the_old_file(tmp_path):
    work = lab_file.load(ORIGINAL)
    lab_file.save(
        replace(work, runs=replace(work.runs, looks={"saves": 0})), path := tmp_path / "a.lab"
    )
    before = path.read_bytes()
    little_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    command = [sys.executable, "-B", "-c", little_room + SAVING, path]
    errors = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr
    assert "LabError: a.lab could not be saved" in errors
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.slow
@pytest.mark.parametrize("dozen", range(0, KILLS, 12))
def test_a_kill_at_any_moment_loses_no_saved_project(tmp_path, dozen):
    work, path, moments = lab_file.load(ORIGINAL), tmp_path / "mine.lab", random.Random(dozen)
    lab_file.save(replace(work, runs=replace(work.runs, looks={"saves": 0})), path)
    for _ in range(min(12, KILLS - dozen)):
        with subprocess.Popen(
            [sys.executable, "-c", SAVING, path], stdout=subprocess.PIPE
        ) as saver:
            first = saver.stdout.readline()
            time.sleep(moments.uniform(0, 0.05))
            saver.kill()
            last_confirmed = int((first + saver.stdout.read()).split()[-1])
        opened = lab_file.load(path)
        assert opened.runs.looks["saves"] in (last_confirmed, last_confirmed + 1)
        assert_same_run(opened, work)
        assert len(list(tmp_path.iterdir())) <= 2
