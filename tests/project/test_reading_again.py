import pytest

from labapp.data.tables.formula_edits import with_formula
from labapp.data.tables.formulas import Formula, tied_features
from labapp.data.tables.reading import read_text
from labapp.project.other_data import as_read

LINES = [f"{n * 7 % 23},{n % 5},{n * 3 % 11},{'ab'[n % 2]}" for n in range(40)]


def table(header="age,kin,fare,kind", lines=LINES):
    return read_text("\n".join([header, *lines]), "people")


@pytest.fixture(scope="module")
def work():
    work, _ = as_read(table(), "kind", 0, None)
    source, choice = work.dataset.source, work.project.data
    for name, text in {"family": "kin + 1", "child": "age < 16"}.items():
        choice = with_formula(source, choice, Formula(name=name, text=text))
    choice = choice.with_fill(source, ["age"], "mean").with_type(source, ["kin"], "category")
    choice = choice.with_role(source, ["fare"], "ignored")
    choice = choice.changed(scaling="min-max", split=choice.split.changed(held_out=0.2))
    work = work.with_data(choice).with_template("linear")
    return work.edited(work.project.changed(training=work.project.training.changed(batch_size=5)))


def test_another_reading_keeps_the_choices_the_network_and_its_settings(work):
    new, lost = as_read(table(lines=LINES[1:]), "kind", 0, work)
    assert new.project == work.project and new.dataset.source.rows == 39 and not lost


def test_only_choices_about_a_column_that_is_gone_are_lost(work):
    new, lost = as_read(table("years,kin,fare,kind"), "kind", 0, work)
    assert lost == ["the formula for “child”", "the fill of “age”"]
    assert new.project.data.features == ("years", "kin", "family")


def test_a_formula_stays_the_target(work):
    old = work.with_data(work.project.data.with_target(work.dataset.source, "child"))
    new = as_read(table(), "child", 0, old)[0].project.data
    assert new.target == "child" and "age" not in new.features


def test_a_new_target_is_not_given_away_by_a_kept_formula(work):
    assert "child" not in as_read(table(), "age", 0, work)[0].project.data.features


def test_formulas_tie_features_both_ways(work):
    ties = tied_features(work.dataset.extended, ["age", "fare", "family", "child"])
    assert ties == {"age": ["child"], "child": ["age"]}


def test_a_chosen_batch_size_keeps_the_learning_rate_through_templates(work):
    training = work.with_template("starter").project.training
    assert (training.batch_size, training.learning_rate) == (5, work.project.training.learning_rate)
