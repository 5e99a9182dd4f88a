from dataclasses import replace
from functools import reduce

import pytest

from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.settings import Absent


def after(*sentences):
    return reduce(act, sentences, Work.of_sample())


def test_the_rare_class_is_counted_at_the_threshold():
    work = after("open moons", "set epochs to 2", "train", "set threshold to 0.3")
    value, rows, positive = Measures(work).value, work.dataset.split.held_out, work.task.positive
    called = Measures(work).predictions("held out").values[:, positive] >= 0.3
    truly = work.dataset.answers[rows] == positive
    misses, alarms = (truly & ~called).sum(), (called & ~truly).sum()
    assert misses != alarms
    assert (value("held-out misses"), value("held-out false alarms")) == (misses, alarms)
    assert value("held-out cost at 20 a miss") == 20 * misses + alarms
    assert value("held-out recall") == pytest.approx(called[truly].mean())
    assert value("held-out precision") == pytest.approx(truly[called].mean())
    assert Measures(work).text("held-out recall").endswith("%")
    assert (value("threshold"), value("run")) == (0.3, "finished")
    assert value("choice of threshold") == "set by looking at held-out rows"


def test_a_pick_that_lands_on_a_half_still_counts():
    work = after("open moons")
    picked = replace(work, project=work.project.changed(threshold_source="validation"))
    assert Measures(work).value("choice of threshold") == "not made"
    assert Measures(picked).value("choice of threshold") == "picked on validation rows"


def test_a_group_is_scored_by_a_column_that_is_not_a_feature():
    work = after("open penguin-mass", "set role of Species to ignored")
    measures, column = Measures(work), work.dataset.table.column("species")
    said = measures.predictions("held out")
    errors = (said.guesses - said.answers)[column.codes[said.rows] == column.labels.index("Gentoo")]
    assert measures.value("role of species") == "ignored"
    assert measures.value("held-out mean error for species Gentoo") == pytest.approx(errors.mean())
    assert measures.value("held-out MAE for species Gentoo") == pytest.approx(abs(errors).mean())


def test_a_head_is_read_and_switched_off():
    work = after("open reverse-digits", "type 1 2 3", "set head 1 to off", "set head 1 to off")
    value = Measures(work).value
    assert value("head 1") == "off"
    assert sum(value(f"attention from position 2 to {s}") for s in (1, 2, 3)) == pytest.approx(1)
    with pytest.raises(Absent, match="3 positions"):
        value("attention from position 4 to 1")


@pytest.mark.parametrize(
    "words",
    ["held-out recall", "held-out MAE for sex male", "role of beak", "head 1"],
)
def test_a_measure_that_does_not_apply_says_so(words):
    with pytest.raises(Absent):
        Measures(after()).value(words)


@pytest.mark.parametrize(
    "sentence", ["set threshold to 0.1", "pick a threshold for a recall of 90%"]
)
def test_three_classes_have_no_threshold(sentence):
    with pytest.raises(Absent, match="two classes"):
        after(sentence)


def test_tagged_words_have_no_rare_class():
    with pytest.raises(Absent, match="two classes"):
        Measures(after("open reverse-digits")).value("held-out recall")
