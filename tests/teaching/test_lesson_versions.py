"""A lesson is changed after students have begun it."""

import pytest

from labapp.teaching.lessons.class_marks import mark_class
from labapp.teaching.lessons.hand_ins import Pile
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.lesson_file import write_lesson
from labapp.teaching.lessons.states import State, noted_states
from labapp.teaching.lessons.versions import carried_over, has_other_start, resumed
from tests.teaching.classroom import hand_in, lesson_in, taken


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    lesson = lesson_in(tmp_path_factory.mktemp("lesson"))
    return lesson, carried_over(lesson, taken(lesson, "Ada"))


def changed(lesson, **changes):
    return Lesson(lesson.path, lesson.script.changed(**changes))


def test_marks_follow_their_steps_and_choices(begun, tmp_path):
    lesson, work = begun
    shrink, train = lesson.steps
    train = train.changed(choices=("Rise", "Fall"), correct=2, ask=train.ask.replace("one", "1"))
    lesson = changed(lesson, step=(Step(text="First.", ask="Who?"), shrink, train))
    (ada,) = mark_class(lesson, Pile.of([hand_in(tmp_path, work)])).students
    assert [each.state for each in ada.steps] == [State.ANSWER_MISSING, State.DONE, State.DONE]
    assert (ada.right, ada.steps[2].answer) == (1, "It learns.")
    assert ada.problems == ("It was made before you changed step 1.",)


def test_a_changed_check_is_open_again_and_no_answer_is_lost(begun):
    lesson, work = begun
    shrink, train = lesson.steps
    steps = (
        shrink.changed(text="Use 5 units.", check="Dense 1 units is 5"),
        train.changed(ask="How?"),
    )
    lesson = changed(lesson, step=steps)
    journal = resumed(lesson, lesson.starting_work(0), work).journal
    assert noted_states(lesson, journal.record) == [State.NOT_DONE, State.ANSWER_MISSING]
    assert list(journal.evidence) == [1] and journal.record.notes == f"{train.ask}\nIt learns."


def test_a_new_start_is_noticed_and_a_new_hint_is_not(begun):
    lesson, work = begun
    hinted = changed(lesson, step=[step.changed(hint="Look.") for step in lesson.steps])
    assert carried_over(hinted, work).journal == work.journal
    assert not has_other_start(hinted, work.journal)
    assert has_other_start(changed(lesson, start=()), work.journal)


def test_corrected_words_change_no_mark_and_raise_no_alarm(begun, tmp_path):
    lesson, work = begun
    shrink, train = lesson.steps
    steps = (
        shrink.changed(text="Use three units."),
        train.changed(choices=("Rise", "Fall off"), correct=2),
    )
    lesson = changed(lesson, title="Two epochs", earlier_titles=lesson.script.title, step=steps)
    write_lesson(lesson, tmp_path / "renamed.lesson")
    pile = Pile.of([hand_in(tmp_path / "in", work)])
    (found,) = pile.lessons_titled(pile.lesson_title())
    (ada,) = mark_class(found, pile).students
    assert (ada.done, ada.right, ada.problems) == (2, 1, ())


def test_a_choice_that_is_replaced_is_not_taken_for_the_students(begun, tmp_path):
    lesson, work = begun
    steps = lesson.steps[0], lesson.steps[1].changed(choices=("Stay as it is", "Rise"))
    (ada,) = mark_class(changed(lesson, step=steps), Pile.of([hand_in(tmp_path, work)])).students
    assert (ada.right, ada.problems) == (0, ("It was made before you changed step 2.",))
