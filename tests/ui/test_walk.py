"""Every page can be read and used, for each kind of data, on small and large screens."""

import pytest

from labapp.teaching.examples import EXAMPLES
from tests.ui.walk import DATA, SIZES, open_work, walk


@pytest.mark.slow
def test_the_smallest_screen_with_a_lesson_and_long_names(student, tmp_path):
    open_work(student.window, DATA["long-classes"](tmp_path), in_lesson=True)
    assert walk(student.window, SIZES[0]) == {}


@pytest.mark.slow
@pytest.mark.parametrize("in_lesson", [False, True], ids=["alone", "lesson"])
@pytest.mark.parametrize("data", DATA)
def test_every_page_at_every_size(student, tmp_path, data, in_lesson):
    open_work(student.window, DATA[data](tmp_path), in_lesson)
    for size in SIZES:
        is_tightest = in_lesson and size == SIZES[0]
        assert walk(student.window, size, thorough=is_tightest) == {}, size


@pytest.mark.slow
@pytest.mark.parametrize("title", EXAMPLES)
def test_each_worked_example_can_be_presented(student, title):
    window = student.window
    open_work(window, EXAMPLES[title].make(), in_lesson=False)
    student.press("F11")
    window.showNormal()  # so that it can have a projector's size
    assert walk(window, "1280x720", ["Build & train", "Look inside", "Test"]) == {}
    assert window.presentation.magnifier
    student.press("F11")
