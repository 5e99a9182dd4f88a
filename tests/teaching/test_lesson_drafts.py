from pathlib import Path

import pytest

from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.draft import Draft, copies_at
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons, write_lesson
from labapp.teaching.lessons.replay import Replay
from tests.project.every_kind import folder_of


def with_steps(*steps):
    draft = Draft.new(Work.of_sample()).changed(title="Mine")
    for index, step in enumerate(steps):
        draft = draft.with_new_step(index).with_step(index, text="Do it.", **step)
    return draft


def test_shipped_lessons_lose_nothing_but_their_titles():
    for lesson in map(read_lesson, shipped_lessons()):
        draft = Draft.of(lesson)
        assert draft.gaps() == [] and draft.script.title != lesson.script.title
        kept = Draft.from_values(draft.script.model_dump(mode="json"), draft.start.project)
        assert kept.changed(title=lesson.script.title).lesson().script == lesson.script


def test_a_file_that_a_lesson_names_is_carried_inside_it(tmp_path):
    rows = "\n".join(f"{n},{n * 7 % 11},{'ab'[n % 2]}" for n in range(40))
    (data := tmp_path / "mine.csv").write_text(f"x,y,class\n{rows}")
    (path := tmp_path / "mine.lesson").write_text(
        'title = "T"\nfile = "mine.csv"\nstart = "set epochs to 7"\n[[step]]\ntext = "Read."'
    )
    before = read_lesson(path).starting_work(5)
    write_lesson(Draft.of(read_lesson(path)).lesson(), path)
    data.unlink()
    after = read_lesson(path).starting_work(5)
    assert (after.project.training.epochs, after.project.seed) == (7, 5)
    assert after.dataset.split.train.tolist() == before.dataset.split.train.tolist()


def test_the_start_keeps_typed_weights_and_trained_ones_only_if_asked():
    def start(work, keeps):
        return lab_file.from_bytes(with_steps().starting_from(work, keeps).start.project, "start")

    trained = act(act(Work.of_sample(), "set epochs to 1"), "train")
    assert start(trained, False).checkpoint.step == 0
    assert start(trained, True).checkpoint.step == trained.checkpoint.step
    assert start(act(Work.of_sample(), "set Dense 1 bias 1 to 2"), False).checkpoint.by_hand


def test_each_step_that_no_longer_works_is_named():
    draft = with_steps(
        {"show": ("set Dropout 1 rate to 0.1",)},
        {"show": ("add Dropout after Dense 1",)},
        {"show": ("set epochs to 3",)},
        {"show": ("set batch size to 8",), "check": ("batch size is 4",)},
    )
    faults = dict(Replay().faults(draft.changed(locked=("epochs",), palette=("Dense",))))
    assert "no Dropout" in faults[0] and "does not allow" in faults[1] and "locks" in faults[2]
    assert [index for index, _ in Replay().faults(draft.with_step_moved(1, 0))] == [3]


@pytest.mark.parametrize("name", ["Ferns", "Ferns - teacher", "Ferns - students"])
def test_notes_never_go_into_a_file_that_is_named_for_students(name):
    names = [each.name for each in copies_at(Path(f"{name}.lesson"))]
    assert names == ["Ferns - teacher.lesson", "Ferns - students.lesson"]


def test_a_kept_lesson_that_carries_its_data_opens_whole():
    lesson = read_lesson(folder_of(2) / "ferns.lesson")
    assert lesson.starting_work(3).dataset.source.rows == 60
    assert (lesson.script.minutes, lesson.steps[1].answer) == (5, "The border is a straight line.")
    assert Replay(3).faults(Draft.of(lesson)) == []


def test_a_network_with_no_data_cannot_be_given_another_task():
    with pytest.raises(LabError, match="With no data"):
        act(Work.of_sample("by-hand"), "set task to reconstruction")
