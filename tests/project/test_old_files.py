"""Files that students already have must open whole, for good. Never mend these tests by
making the files again: project-files.md says how a format is changed."""

import json
import zipfile
from pathlib import Path

import pytest

from labapp.project import lab_file
from labapp.project.experiments.recording import dataset_of, restored
from labapp.teaching.lessons.lesson import FORMAT as LESSON_FORMAT
from labapp.teaching.lessons.lesson_file import read_lesson
from labapp.teaching.lessons.states import judged_steps
from labapp.teaching.lessons.trial import trial
from tests.project.every_kind import (
    EVERY_KIND,
    MORE_STEPS,
    TRAINABLE,
    decisions,
    folder_of,
    holdings,
    part_trained,
    predictions,
)
from tests.training.runs import assert_same_run, trained

KEPT = sorted(Path(__file__).parent.glob("format-*/*.lab"))


def near(numbers):
    """Another processor rounds sums in another way."""
    return pytest.approx(numbers, abs=1e-4)


def test_the_current_formats_are_kept():
    assert len(list(folder_of(lab_file.FORMAT).glob("*.lab"))) == len(EVERY_KIND)
    assert list(folder_of(LESSON_FORMAT).glob("*.lesson"))


@pytest.mark.parametrize("path", KEPT, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_kept_project_opens_whole_and_trains_on(path, request):
    if path.stem == "pretrained":
        request.getfixturevalue("pretrained")
    expected = json.loads(path.with_name("expected.json").read_bytes())[path.name]
    opened = lab_file.load(path)
    for work in (opened, lab_file.from_bytes(lab_file.as_bytes(opened), "saved again")):
        assert holdings(work) == expected["holds"]
        assert predictions(work) == near(expected["predictions"])
        if "decisions" in expected:
            assert decisions(work) == pytest.approx(expected["decisions"], rel=1e-3)
        if "trained on" in expected:
            assert predictions(trained(work, steps=MORE_STEPS)) == near(expected["trained on"])
            rewound = work.rewound(work.timeline.checkpoints[1])
            retraced = trained(rewound, steps=work.checkpoint.step - rewound.checkpoint.step)
            assert predictions(retraced) == near(expected["predictions"])
        if "afresh" in expected:  # this starts from any borrowed weights
            assert predictions(trained(work.reset(), steps=MORE_STEPS)) == near(expected["afresh"])
        for run in work.runs.runs:
            assert restored(run, dataset_of(run, work)).checkpoint.step == run.facts.step


def test_no_kept_project_holds_pretrained_weights():
    for path in KEPT:
        with zipfile.ZipFile(path) as archive:
            assert archive.namelist() == ["project.json", "arrays.npz"]


def test_a_kept_lesson_plays_and_its_hand_in_is_marked():
    lesson = read_lesson(folder_of(1) / "plants.lesson")
    assert list(trial(lesson)) == []
    marked = judged_steps(
        lesson, lesson.starting_work(0), lab_file.load(folder_of(1) / "table.lab")
    )
    assert [all(each.passed for each in step.outcomes) for step in marked] == [True, False]


@pytest.mark.parametrize("make", TRAINABLE)
def test_a_project_reopened_again_and_again_trains_as_if_never_closed(make):
    work = part_trained(make())
    for steps in (1, 4, 7):
        work = trained(lab_file.from_bytes(lab_file.as_bytes(work), "mine"), steps=steps)
    assert_same_run(trained(work), trained(make()))
