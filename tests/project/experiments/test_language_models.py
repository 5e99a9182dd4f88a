from dataclasses import replace
from functools import cache

import pytest

from labapp.data.kinds import proposed
from labapp.data.text.text import Text
from labapp.engine import layers
from labapp.project import lab_file
from labapp.project.experiments.duration import forecast, run_seconds
from labapp.project.experiments.folding import cross_validate
from labapp.project.experiments.recording import dataset_of, record, restored
from labapp.project.experiments.run_table import run_table
from labapp.project.experiments.runs import RunLog
from labapp.project.experiments.sweeping import SweepWorker, plan_sweep
from labapp.project.experiments.variables import variables
from labapp.project.work import Work
from labapp.teaching.handouts.blocks import Table
from labapp.teaching.handouts.report import report
from tests.project.every_kind import _with_layers, predictions, running_text
from tests.training.runs import trained, with_settings


@cache
def long_text():
    lines = (f"the w{n * n % 41} met a w{n % 29} on the way home.\n" for n in range(150))
    hidden = layers.Embedding(size=4), layers.TransformerBlock(heads=2, causal=True, widening=1)
    work = _with_layers(Text("walk", "".join(lines)), *hidden, context=8)
    return with_settings(work, epochs=1, batch_size=128, learning_rate=0.05)


def run_with(**choices):
    work = long_text()
    return record(trained(work.with_data(work.project.data.changed(**choices)), steps=1))


def swept(work, title, values):
    (variable,) = (each for each in variables(work.project, work.analysis) if each.title == title)
    worker = SweepWorker(plan_sweep(work, variable, values, 1, 1), work)
    worker.run()
    return worker.sweep


def test_runs_are_comparable_only_if_their_tokens_are_alike():
    characters, words = run_with(), run_with(unit="word")
    assert words.why_not_comparable(characters) == "words, not characters"
    assert run_with(unit="word", vocabulary_size=10).why_not_comparable(words) == "other vocabulary"
    assert not run_with(context=5).why_not_comparable(characters)
    split = long_text().project.data.split.changed(held_out=0.3)
    assert run_with(split=split).why_not_comparable(characters) == "other split"


def test_a_run_by_characters_is_listed_saved_and_restored_beside_one_by_words():
    work = trained(running_text(), steps=3)
    other = trained(work.with_data(work.project.data.changed(unit="word")), steps=1)
    other = replace(other, runs=RunLog().with_latest(record(work)).with_latest(record(other)))
    opened = lab_file.from_bytes(lab_file.as_bytes(other), "mine")
    headings, first, _ = run_table(opened.runs.runs, scrolls=True).texts()
    assert headings[1] == "Held-out perplexity" and "Loss" not in headings
    assert "not comparable: characters, not words" in first[headings.index("Notes")]
    run = opened.runs.runs[0]
    assert predictions(restored(run, dataset_of(run, opened))) == predictions(work)


def test_the_report_lists_a_blocks_parts_and_the_baselines():
    work = trained(running_text(), steps=3)
    tables = [each for each in report(work, None, None).blocks if isinstance(each, Table)]
    rows = {row[0]: row for table in tables for row in table.rows}
    assert "Heads: 2" in rows["Transformer block"][1]
    assert rows["– Block attention"][-1] == "(80)"
    assert rows["Inputs"][1] == "up to 6 characters at a time"
    assert any("Baseline: 5-gram" in table.headings for table in tables)


@pytest.mark.slow
@pytest.mark.parametrize("title", ["Context", "Transformer block: heads"])
def test_the_lowest_perplexity_wins_a_sweep(title):
    sweep = swept(long_text(), title, (1, 2, 4))
    assert sweep.best().scores == min(each.scores for each in sweep.outcomes())
    assert len({each.scores[0] for each in sweep.outcomes()}) == 3


@pytest.mark.slow
def test_a_sweep_that_changes_the_vocabulary_has_no_winner():
    work = long_text().with_data(long_text().project.data.changed(unit="word"))
    sweep = swept(work, "Training rows", (6, None))
    assert sweep.best() is None and "its own vocabulary" in sweep.conclusion()


@pytest.mark.slow
@pytest.mark.parametrize("by_line", [False, True])
def test_cross_validation_compares_with_the_best_n_gram(by_line):
    work = long_text().with_data(proposed(long_text().dataset.source).with_lines(by_line))
    result = cross_validate(work, 3)
    assert "clearly worse than the best baseline (5-gram" in result.conclusion(result.metric)


def test_only_a_long_wait_is_forecast(monkeypatch):
    monkeypatch.setattr("labapp.project.experiments.duration.spare_cores", lambda: 3)
    assert forecast([run_seconds(Work.of_sample())] * 5) == ""
    assert forecast([60] * 6) == "6 runs: roughly 3 min."
