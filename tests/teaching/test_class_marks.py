import csv
import io
import zipfile
from dataclasses import replace

import pytest

from labapp.cli.main import main
from labapp.project import lab_file
from labapp.project.journal import Journal, Record
from labapp.project.work import Work
from labapp.teaching.lessons.class_marks import mark_class
from labapp.teaching.lessons.class_words import marks_csv, summaries
from labapp.teaching.lessons.copies import Traces, likenesses
from labapp.teaching.lessons.hand_ins import Pile
from tests.teaching.classroom import LESSON, LONG, hand_in, lesson_in, renamed, taken


@pytest.fixture
def lesson(tmp_path):
    return lesson_in(tmp_path)


def marked(lesson, *works):
    return mark_class(lesson, Pile.of([hand_in(lesson.path.parent / "in", *works)]))


def test_a_renamed_copy_is_found_with_its_evidence(lesson):
    ada = taken(lesson, "Ada", answer=LONG)
    marks = marked(lesson, ada, taken(lesson, "Ben"), renamed(ada, "Cy"))
    ((places, evidence),) = marks.likenesses
    assert places == (0, 2) and marks.alike(marks.students[0]) == ["Cy"]
    assert evidence == (
        "The trained weights are the same, to the last digit, at step 2.",
        f"Cy's work uses seed {ada.project.seed}, which the lab gives to the name Ada.",
        "The written answers to step 2 are the same, word for word.",
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 42, 12345])
def test_a_seed_that_anyone_may_have_raises_no_alarm(lesson, seed):
    marks = marked(lesson, *(taken(lesson, name, seed=seed, shown=[1]) for name in ("Ada", "Ben")))
    first, second = (each.traces.weights for each in marks.students)
    assert first and first == second and not marks.likenesses


@pytest.mark.slow
def test_a_trained_starting_project_raises_no_alarm(lesson):
    project = lab_file.as_bytes(replace(taken(lesson, "Ada"), journal=Journal()))
    lesson = replace(lesson, project=project, script=lesson.script.changed(start=()))
    marks = marked(lesson, taken(lesson, "Ada"), taken(lesson, "Ben"))
    first, second = (each.traces.weights for each in marks.students)
    assert first and first == second and not marks.likenesses


def test_only_long_answers_in_a_students_own_words_are_compared(lesson):
    start = lesson.starting_work(0)

    def found(*answers):
        everyone = [Traces(f"Name {n}", answers=("", each)) for n, each in enumerate(answers)]
        return [each.evidence for each in likenesses(lesson, start, everyone)]

    assert not found(*["Because it learns from the data."] * 2)
    assert not found(*[f"{lesson.steps[1].ask} It learns."] * 2)
    assert found(LONG, f"{LONG.upper()} fast") == [
        ("The written answers to step 2 are nearly the same.",)
    ]


@pytest.mark.slow
def test_problems_totals_and_where_the_class_got_stuck(lesson, tmp_path):
    other = replace(Work.of_sample(), journal=Journal(Record(student="Di", lesson="Other")))
    works = taken(lesson, "Ada", shown=[0]), taken(lesson, " ada", 1), taken(lesson, "", 1), other
    works += taken(lesson, "Ed", prediction=1, answer=" "), taken(lesson, "Flo", 0)
    (hand_in(tmp_path / "in") / "cut.lab").write_bytes(b"PK")
    marks = marked(lesson, *works)
    assert [each.problems for each in marks.students] == [
        ("This name is also on 1.lab.",),
        ("This name is also on 0.lab.",),
        ("It has no name.",),
        ("It was made in another lesson: Other",),
        (),
        (),
        ("cut.lab is damaged, or is not a Layer Lab project.",),
    ]
    assert [each.done for each in marks.students] == [2, 1, 1, 0, 1, 0, 0]
    first, second = summaries(marks)
    assert first[:4] == (3, 3, 2, 1) and second[:4] == (3, 1, 1, 0)
    assert "untrained" in second.failures[0] and "No written answer: 1" in second.failures
    assert second.predictions == ["1 said: Fall ✓", "1 said: Rise"]
    assert not marks.likenesses


@pytest.mark.slow
def test_a_schools_zip_is_marked_and_its_lessons_are_ignored(lesson, tmp_path):
    work, inner = lab_file.as_bytes(taken(lesson, "=Ada", answer="=1+1")), io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        archive.writestr("mine.lab", lab_file.as_bytes(taken(lesson, "Ben", 1)))
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Ada_1_submission/a.LAB", work)
        archive.writestr("__MACOSX/._a.lab", "clutter")
        archive.writestr("Ben_2_submission/b.zip", inner.getvalue())
        archive.writestr("Ben_2_submission/few.lesson", LESSON.replace("is 3", "at least 1"))
        archive.writestr("Cy_3_submission/essay.pdf", "words")
    pile = Pile.of([path])
    assert pile.is_from_a_class() and pile.others == ("all.zip/Cy_3_submission/essay.pdf",)
    assert pile.lessons_titled(pile.lesson_title()) == [lesson]
    ada, ben = csv.DictReader(io.StringIO(marks_csv(lesson, path)))
    assert (ada["student"], ada["step 2 answer"], ada["steps done"]) == ("'=Ada", "'=1+1", "2")
    assert (ben["step 1"], ben["step 2"], ben["step 2 state"]) == ("pass", "fail", "not done")
    command = ["check", str(lesson.path), str(path), "--out", str(tmp_path / "marks.csv")]
    assert main(command) == main(command) == 0  # it knows its own table, and replaces it


def test_the_teachers_copy_is_preferred_and_a_differing_one_is_offered(lesson, tmp_path):
    plain = lesson_in(
        folder := tmp_path / "in", LESSON.replace("notes =", "#").replace("answer =", "#")
    )
    (found,) = Pile.of([folder]).lessons_titled("Few epochs", [plain.path])
    assert (found.path, found.script) == (plain.path, lesson.script)
    lesson_in(folder, LESSON.replace("is 3", "at least 1"))
    assert len(Pile.of([folder]).lessons_titled("Few epochs")) == 2


def test_hidden_folders_hold_no_hand_ins(tmp_path):
    for name in ("Ada.lab", "Ben/Ben.lab", ".local/share/kept.lab", "$RECYCLE.BIN/old.lab"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert [each.name for each in Pile.of([tmp_path]).hand_ins] == ["Ada.lab", "Ben/Ben.lab"]
