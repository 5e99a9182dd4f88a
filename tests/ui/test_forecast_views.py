import csv

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from labapp.data.kinds import proposed
from labapp.data.series.grid import TimeGrid
from labapp.data.sources import read_source
from labapp.project.work import Work
from labapp.tasks.continuing import past_of, whole_outlook
from labapp.tasks.scoring import baselines
from labapp.teaching.score_words import verdict
from labapp.ui.kinds.series.ahead import ContinuationView, StepErrorView
from labapp.ui.kinds.series.bench import DatedErrors, SeriesBench
from labapp.ui.kinds.series.editor import WindowEditor
from labapp.ui.kinds.series.forecasts import HeldOutView, WindowView
from labapp.ui.kinds.series.frame import envelope
from labapp.ui.kinds.series.history import HistoryView
from labapp.ui.kinds.series.time_ticks import time_ticks
from labapp.ui.pages.inside import InsidePage
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane

WALK = np.random.default_rng(0).normal(size=400).cumsum().round(3)


def work_of(folder, values=WALK, sealed=False, **changes):
    """The file is newest first, so that rows and steps differ."""
    days = np.datetime64("2020-01-01") + np.arange(len(values)).astype("m8[D]")
    lines = [f"{day},{value}" for day, value in zip(days, values, strict=True)]
    (folder / "s.csv").write_text("\n".join(["day,level", *lines[::-1]]))
    source = read_source(folder / "s.csv")
    choice = proposed(source, "level")
    choice = choice.changed(window=5, split=choice.split.changed(sealed=sealed), **changes)
    return Work.start(source, choice)


def outlook_of(work):
    return whole_outlook(work.network(), work.task)


def shown(qtbot, document, kind):
    pane = Pane(document, [kind])
    qtbot.addWidget(pane)
    pane.resize(600, 300)
    pane.show()
    qtbot.waitExposed(pane)
    return pane


def point_at(view, step, value):
    return view.plot.mapFromScene(view.plot.box.mapViewToScene(QPointF(step, value)))


def test_thinning_keeps_peaks_and_gaps():
    values = np.zeros(10_000)
    values[1234], values[5000:6000] = 9, np.nan
    _, thinned = envelope(np.arange(10_000), values, 100)
    assert (len(thinned), np.nanmax(thinned), np.isnan(thinned).sum()) == (200, 9, 20)


@pytest.mark.parametrize(
    ("grid", "last", "ticks", "when"),
    [
        ((-21 * 12, 1, "month", True), 143, {12: "1950", 36: "1952"}, ""),
        ((0, 1, "day", True), 100, {0: "Jan 1970", 31: "Feb 1970"}, ""),
        ((0, 1 / 24, "hour", True), 30, {0: "1 Jan", 6: "06:00"}, "1970"),
        ((1700, 1), 300, {0: "1700", 50: "1750"}, ""),
    ],
)
def test_ticks_fall_on_round_dates(grid, last, ticks, when):
    found, left_out = time_ticks(TimeGrid(np.arange(last + 1), *grid), (0, last), 6)
    assert ({round(step): text for step, text in found[:2]}, left_out) == (ticks, when)


def test_a_continuation_feeds_its_own_forecasts_back(tmp_path):
    work = work_of(tmp_path, horizon=2)
    outlook, values = outlook_of(work), [*WALK]
    for _ in range(len(outlook.values) // 2):
        example = work.dataset.typed_example(values[-5:])
        values += [*work.task.decode_for(example, work.network().predict(example.inputs))]
    assert outlook.values == pytest.approx(values[400:], rel=1e-3, abs=1e-3)
    result = Document(work).moment.held_out
    errors = (result.answers - result.values)[:, 0] + outlook.values[0]
    inside = (errors >= outlook.low[0] - 1e-5) & (errors <= outlook.high[0] + 1e-5)
    assert 0.9 <= inside.mean() <= 0.94


def test_sealed_values_reach_no_plot(tmp_path):
    work = work_of(tmp_path, sealed=True)
    first_sealed = work.dataset.grid.step_of[work.dataset.split.sealed].min() + 1
    assert len(past_of(work.dataset).values) <= first_sealed
    other = work_of(tmp_path, WALK + 3 * (np.arange(400) >= first_sealed), sealed=True)
    for ours, theirs in zip(outlook_of(work), outlook_of(other), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_the_score_says_whether_same_as_last_is_beaten(tmp_path):
    for values, says in ((WALK, "is no better than"), (np.sin(np.arange(400)), "It beats")):
        work = work_of(tmp_path, values)
        rules = baselines(work.task, work.dataset.split.held_out)
        assert f"{says} “same as last”" in verdict(rules["linear model"], rules)


@pytest.mark.slow
def test_a_click_chooses_a_window_with_no_working_network(qtbot, tmp_path):
    document = Document(work_of(tmp_path))
    graph = document.project.graph
    document.edit("Cut", document.project.with_graph(graph.disconnect(graph.wires[:1])))
    assert document.moment is None
    pane = shown(qtbot, document, HistoryView)
    view = pane.view
    view.zoom(8, 100)
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=point_at(view, 101, WALK[101]))
    assert document.example.answer == (WALK[101],)
    assert not pane.picture().isNull()


@pytest.mark.slow
def test_held_out_forecasts_are_drawn_at_the_time_that_they_are_for(qtbot, tmp_path):
    document = Document(work_of(tmp_path, horizon=3))
    pane = shown(qtbot, document, HeldOutView)
    pane.view.set_option("ahead", 3)
    qtbot.waitUntil(lambda: "same as last" in pane.view.describe_place(QPointF(350, 0)))
    forecast = document.moment.answer_to(document.work.dataset.example(399 - 347))[2]
    when, *lines = pane.view.describe_place(QPointF(350, 0)).replace("−", "-").splitlines()
    assert when == "2020-12-16"
    said = [float(line.split(": ")[1]) for line in lines]
    assert said == pytest.approx([WALK[350], WALK[347], forecast], abs=2e-3)


@pytest.mark.slow
def test_a_window_is_edited_by_typing_or_dragging(qtbot, tmp_path):
    document = Document(work_of(tmp_path))
    pane, editor = shown(qtbot, document, WindowView), WindowEditor(document)
    qtbot.addWidget(editor)
    editor.show()
    view, before, last = pane.view, document.example, editor.model.index(4, 0)
    assert not editor.model.setData(last, "many") and document.example is before
    forecast = view.forecast
    editor.model.setData(last, "7.5")
    assert (document.example.raw[4, 0], document.example.answer) == (7.5, None)
    assert view.forecast != forecast
    start = point_at(view, document.work.dataset.grid.step_of[before.row], 7.5)
    qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(view, start + QPointF(0, 30).toPoint())
    qtbot.mouseRelease(view, Qt.MouseButton.LeftButton)
    assert document.example.raw[4, 0] < 7.5
    assert np.array_equal(document.example.raw[:4], before.raw[:4])


@pytest.mark.slow
def test_the_largest_errors_are_listed_by_date(qtbot, tmp_path):
    values = WALK + 9 * (np.arange(400) >= 350)
    errors = DatedErrors(Document(work_of(tmp_path, values)), lambda _: [])
    qtbot.addWidget(errors)
    errors.show()
    errors.examiner.catch_up()
    qtbot.waitUntil(lambda: len(errors.model.rows) > 0)
    dates, truths = (map(each.text, errors.model.rows[:7]) for each in errors.model.columns[:2])
    listed = dict(zip(dates, truths, strict=True))
    assert float(listed["2020-12-16"]) == pytest.approx(values[350], abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [HeldOutView, WindowView, ContinuationView, StepErrorView])
def test_each_view_is_saved_as_a_picture(qtbot, tmp_path, kind):
    pane = shown(qtbot, Document(work_of(tmp_path, horizon=3)), kind)
    pane.save_picture(tmp_path / "view.svg")
    assert "<path" in (tmp_path / "view.svg").read_text("utf-8")


@pytest.mark.slow
def test_the_forecast_past_the_last_row_is_saved(qtbot, tmp_path, monkeypatch):
    work, path = work_of(tmp_path, horizon=3), tmp_path / "next.csv"
    monkeypatch.setattr("labapp.ui.kinds.series.saving.ask_where_to_save_csv", lambda *_: path)
    document = Document(work)
    qtbot.addWidget(bench := SeriesBench(document))
    assert not bench.save.button.isEnabled()
    trainer = work.trainer()
    trainer.run(steps=3)
    document.rewind(trainer.checkpoint())
    bench.save.button.click()
    rows, outlook = [*csv.DictReader(path.open(encoding="utf-8-sig"))], outlook_of(document.work)
    assert rows[0]["day"] == "2021-02-04"
    assert [row["fed back in"] for row in rows[:4]] == ["no", "no", "no", "yes"]
    for name, values in zip(("forecast", "low (90%)", "high (90%)"), outlook[1:], strict=True):
        assert [float(row[name]) for row in rows] == pytest.approx(values, rel=1e-6)


@pytest.mark.slow
def test_stepping_goes_forward_in_time_in_a_newest_first_file(qtbot, tmp_path):
    document = Document(work_of(tmp_path))
    qtbot.addWidget(page := InsidePage(document))
    page.show()
    back, on = page.example.turners
    step_of = document.work.dataset.grid.step_of
    start, moves = step_of[document.example.row], []
    for move in (on.click, lambda: document.step_example(1), back.click, back.click, back.click):
        move()
        moves.append(step_of[document.example.row] - start)
    assert moves == [1, 2, 1, 0, -1]
