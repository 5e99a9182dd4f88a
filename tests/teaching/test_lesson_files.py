import csv
import io
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp.cli.main import main
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.journal import Journal, Record
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.checks import check
from labapp.teaching.lessons.class_words import marks_csv
from labapp.teaching.lessons.lesson_file import read_lesson
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.trial import trial

SMALL = """
title = "Small"
start = "set Dense 1 units to 32"
locked = "epochs"

[[step]]
text = "Shrink it."
check = ["held-out accuracy at least 95%", "parameters at most 30"]
show = ["set Dense 1 units to 3", "train"]
ask = "Why?"

[[step]]
text = "Now spoil it."
check = "Dense 1 initialisation is All zero"
show = "set Dense 1 initialisation to All zero"
"""


def lesson_of(folder, text=SMALL, encoding="utf-8"):
    (path := folder / "small.lesson").write_text(text, encoding)
    return read_lesson(path)


def done(work, *sentences):
    for sentence in sentences:
        work = act(work, sentence)
    return work


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_plays_however_notepad_saved_it(tmp_path, encoding):
    lesson = lesson_of(tmp_path, SMALL.replace("Shrink it", "Rétrécis-le, s’il te plaît"), encoding)
    assert lesson.steps[0].text.startswith("Rétrécis") and list(trial(lesson)) == []


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ('"Shrink it."', "“Shrink it.”", "line 7"),
        ("ask =", "aks =", "step 1, aks: a lesson has no such key"),
        ("at most 30", "under 30", "step 1, check 2: “parameters under 30” needs one of"),
        ("at most 30", "at most thirty", "“thirty” is not a number"),
        ("parameters at", "paramters at", "step 1, check: “paramters” is not a setting"),
        ('"train"', "\"__import__('os')\"", "step 1, show 2"),
        ('units to 3"', 'units to 0"', "step 1, show: Units should be at least 1"),
        ('locked = "epochs"', 'locked = "epoks"', "locked: “epoks”"),
        ('locked = "epochs"', 'palette = "Dens"', "palette 1: “Dens” is not one of"),
        ('locked = "epochs"', "format = 3", "newer"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, old, new, place):
    with pytest.raises(LabError, match=r"small\.lesson") as caught:
        list(trial(lesson_of(tmp_path, SMALL.replace(old, new))))
    assert place in str(caught.value)


def test_a_lesson_reads_from_its_own_folder_only(tmp_path):
    (folder := tmp_path / "lesson").mkdir()
    for each in (tmp_path, folder):
        lab_file.save(Work.of_sample("iris"), each / "start.lab")
    assert lesson_of(folder, "file = 'start.lab'" + SMALL).starting_work(0).dataset.name == "iris"
    with suppress(OSError):  # on Windows, only an administrator may make a link
        (folder / "link.lab").symlink_to(tmp_path / "start.lab")
    links = [path.name for path in folder.iterdir() if path.is_symlink()]
    for name in ("../start.lab", tmp_path / "start.lab", *links):
        with pytest.raises(LabError, match="own folder"):
            lesson_of(folder, f"file = '{name}'" + SMALL).starting_work(0)


VOCABULARY = """
set to is not at least add after remove open type train Dense Output 1 2 0 -3 nan 1e99 95% , units
weight bias sum features scaling seed xor run layers row choose apply steps
"""


@pytest.mark.slow
@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(VOCABULARY.split()), min_size=1, max_size=7).map(" ".join))
def test_any_sentence_gives_a_result_or_a_message(sentence):
    work = Work.of_sample("pass-fail")
    for use in (lambda: act(work, sentence).project, lambda: check(Measures(work), sentence)):
        try:
            assert use()
        except LabError as error:
            assert str(error)


def test_marks_come_from_the_weights_of_each_step(tmp_path, capsys):
    lesson = lesson_of(tmp_path)
    start = lesson.starting_work(0)
    good = done(start, *lesson.steps[0].show)
    (folder := tmp_path / "class").mkdir()

    def hand_in(name, first):
        journal = Journal(Record(student=name, lesson="Small")).with_entry(
            0, is_done=True, answer="=1+1", was_shown=True
        )
        last = done(first, *lesson.steps[1].show)
        journal = journal.with_evidence(0, lab_file.as_bytes(first.as_evidence()))
        journal = journal.with_evidence(1, lab_file.as_bytes(last.as_evidence()))
        lab_file.save(replace(last, journal=journal), folder / f"{name}.lab")

    hand_in("a", good)
    hand_in(
        "b", good.at(replace(good.checkpoint, weights=good.reset().checkpoint.weights))
    )  # its curve still says 98%
    hand_in("c", done(start, "set epochs to 300", *lesson.steps[0].show))
    (folder / "d.lab").write_bytes((folder / "a.lab").read_bytes()[:900])

    a, b, c, d = csv.DictReader(io.StringIO(marks_csv(lesson, folder)))
    assert [each["step 1"] for each in (a, b, c, d)] == ["pass", "fail", "fail", ""]
    assert (a["steps passed"], a["steps shown"], a["step 1 answer"]) == ("2", "1", "'=1+1")
    assert "epochs is 100: 300" in c["step 1 found"] and "damaged" in d["problem"]
    assert main(["check", str(lesson.path), str(folder)]) == 0
    assert capsys.readouterr().out == marks_csv(lesson, folder)
