"""A table with several targets, or with none."""

import numpy as np
import pytest

from labapp.data.kinds import findings, fit_dataset
from labapp.data.tables.carried import carried_over
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.formula_edits import with_formula, without_formulas
from labapp.data.tables.formulas import Formula
from labapp.data.tables.reading import read_text
from labapp.errors import LabError


@pytest.fixture(scope="module")
def table():
    a, b, heat, cost = np.random.default_rng(0).uniform(1, 2, (4, 60)).round(3)
    numbers = {"a": a, "b": b, "cents": 100 * cost, "heat": heat, "cost": cost}
    cells = {name: [f"{each:g}" for each in values] for name, values in numbers.items()}
    cells["cost"][3] = ""
    cells["kind"] = ["x", "y", ""] * 20
    return read_text("\n".join(map(",".join, [cells, *zip(*cells.values(), strict=True)])), "t")


@pytest.fixture
def both(table):
    return TableChoice.proposed(table, "heat").with_targets(table, ["heat", "cost"])


def test_the_report_covers_every_target(table, both):
    said = " ".join(each.text for each in findings(fit_dataset(table, both, 0)))
    assert "“cents” gives “cost” away" in said
    assert "1 row with no “heat” or no “cost”" in said
    assert said.count("runs from") == 2


def test_a_target_that_is_taken_away_is_no_feature(table, both):
    left = both.without_targets(["heat"])
    assert (left.targets, left.role("heat")) == (("cost",), "ignored")
    assert both.with_role(table, ["cost"], "feature").role("cost") == "feature"
    with pytest.raises(LabError, match="is the target"):
        left.without_targets(["cost"])


def test_formulas_follow_every_target(table, both):
    made = with_formula(table, both, Formula(name="twice", text="2 * cost"))
    assert made.role("twice") == "ignored"
    made = made.with_targets(table, ["heat", "twice"])
    assert made.role("cost") == "ignored"
    renamed = with_formula(table, made, Formula(name="double", text="2 * cost"), "twice")
    assert renamed.targets == ("heat", "double")
    with pytest.raises(LabError, match="is the target"):
        without_formulas(table, renamed, ["double"])


def test_another_reading_keeps_the_task(table, both):
    rebuilt = both.reconstructing(table).changed(noise=0.2)
    labelled = rebuilt.with_label(table, "kind")
    for choice in (both, rebuilt, labelled, labelled.with_label(table, "")):
        assert carried_over(table, choice, table, choice.target) == (choice, [])


def test_an_autoencoder_on_another_table_still_reconstructs(table, both):
    choice = TableChoice.proposed(table, "kind").following(both.reconstructing(table), table)
    assert (choice.task, choice.role("kind")) == ("reconstruction", "label")


def test_a_label_changes_neither_inputs_nor_split(table, both):
    labelled = both.reconstructing(table).with_label(table, "kind")
    one, other = (
        fit_dataset(table, each, 0) for each in (labelled, labelled.with_label(table, ""))
    )
    assert one.classes == ("x", "y")
    assert len(one.split.every_row) == 60
    assert np.array_equal(one.inputs(one.split.train), other.inputs(other.split.train))
