import csv

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from labapp.engine.halves import code_of
from labapp.tasks.reconstruction import PCA
from labapp.ui.pages.data.page import DataPage
from labapp.ui.pages.test.page import TestPage as PageOfTests
from labapp.ui.views.code_map import steady
from labapp.ui.views.pane import NoView, Pane
from tests.tasks.test_reconstruction import (
    rebuilding,
    rebuilding_sample,
    speckles,
    trained,
    with_code_of,
    without_code,
)
from tests.ui.student import assert_painted
from tests.ui.walk import settle, walk


def views_of(student, work):
    """Reconstructions, Decoder and Map of the code."""
    student.window.resize(1280, 690)
    student.document.open(work, None)
    settle(student.window)
    return [pane.view for pane in student.window.build.panes[1:]]


def on_map(view, place):
    return view.plot.mapFromScene(view.plot.box.mapViewToScene(QPointF(*place)))


def output_for(work, example):
    return work.network().predict(example.inputs.astype(np.float32))[0]


def test_the_decoder_follows_the_map_and_slides_between_examples(student):
    work, document = trained(rebuilding(speckles()), 5), student.document
    pairs, decoder, map_ = views_of(student, work)
    first = document.example
    assert np.allclose(decoder.decoded.ravel(), output_for(work, first), atol=1e-5)
    assert np.allclose(pairs.stages["rebuilt"][pairs.rows.index(first.row)], decoder.decoded)

    places = map_.space.places
    start, end = places[:, 0].argmin(), places[:, 0].argmax()
    student.drag(on_map(map_, places[start]), on_map(map_, places[end]), map_)
    assert document.example is first
    assert np.allclose(decoder.code, places[end], atol=0.03 * np.ptp(places))

    student.click(map_, on_map(map_, places[start]))
    assert document.example.row == map_.rows[start]
    decoder.slider.setValue(0)
    assert np.allclose(decoder.decoded.ravel(), output_for(work, first), atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 3, 32, 150])
def test_each_number_of_a_code_has_a_slider(student, size):
    work = rebuilding(speckles(side=16))
    graph = work.project.graph
    for id, layer in graph.layers.items():
        if getattr(layer, "units", None) and id != code_of(work.plan).id:
            graph = graph.with_layer(id, layer.changed(units=200))
    work = work.edited(work.project.changed(graph=graph))
    _, decoder, map_ = views_of(student, trained(work.edited(with_code_of(work, size)), 3))
    assert len(decoder.cells) == size or size > 32
    for _ in range(size):
        QTest.keyClick(decoder, Qt.Key.Key_Right)
    decoder.repaint()
    code, picture = decoder.code, decoder.decoded
    student.click(decoder, decoder.track(size - 1).topLeft().toPoint() + QPoint(1, 0))
    assert np.flatnonzero(decoder.code != code).tolist() == [size - 1]
    assert not np.allclose(decoder.decoded, picture)
    space = map_.space
    assert np.allclose(space.code_at(space.places[4]), space.codes[4]) or size == 1


@pytest.mark.slow
def test_the_views_follow_rewind_and_can_be_saved(student):
    early = trained(rebuilding(speckles(), noise=0.2), 1)
    pairs, decoder, _ = views_of(student, trained(early, 20))
    assert list(pairs.stages) == ["original", "noisy", "rebuilt", PCA]
    late = decoder.decoded
    student.document.rewind(early.checkpoint)
    expected = output_for(early, student.document.example)
    place = pairs.rows.index(student.document.example.row)
    assert np.allclose(pairs.stages["rebuilt"][place].ravel(), expected, atol=1e-5)
    assert np.allclose(decoder.decoded.ravel(), expected, atol=1e-5)
    assert not np.allclose(decoder.decoded, late)
    for pane in student.window.build.panes[1:]:
        assert_painted(pane.picture())


@pytest.mark.slow
def test_an_enlarged_map_shows_what_it_decodes(student):
    _, decoder, map_ = views_of(student, trained(rebuilding_sample("penguins"), 5))
    assert map_.decoded is None
    student.window.build.panes[3].toggle_size()
    settle(student.window)
    assert np.allclose(map_.decoded, decoder.decoded)


@pytest.mark.slow
def test_the_code_is_named_on_its_card_and_its_absence_is_explained(student):
    work = rebuilding(speckles())
    pairs, decoder, map_ = views_of(student, work)
    named = [id for id, card in student.board.cards.items() if "the code" in card.summary]
    assert named == [code_of(work.plan).id]
    student.document.edit("One layer", without_code(work))
    settle(student.window)
    assert "no code" in decoder.reason
    assert "no code" in map_.reason
    assert list(pairs.stages) == ["original", "rebuilt"]


@pytest.mark.slow
def test_pca_follows_the_size_of_the_code_and_the_worst_come_first(student):
    views_of(student, work := trained(rebuilding(speckles()), 5))
    bench = student.window.show_page(PageOfTests).bench
    settle(student.window)
    report = bench.examiner.report.result.network
    assert list(bench.examples.model.rows) == list(report.rows[np.argsort(-report.values)])
    assert not [p for p in bench.findChildren(Pane) if p.isVisible() and type(p.view) is NoView]
    with_two = bench.scores.view.lines[PCA].score
    student.document.edit("Units", with_code_of(work, 12))
    settle(student.window)
    assert bench.scores.view.lines[PCA].score < 0.6 * with_two


@pytest.mark.slow
def test_a_drawn_digit_is_rebuilt(student):
    views_of(student, work := trained(rebuilding_sample("mnist"), 2))
    bench = student.window.show_page(PageOfTests).bench
    settle(student.window)
    middle = bench.pad.surface.square().center().toPoint()
    student.drag(middle - QPoint(0, 60), middle + QPoint(0, 60), bench.pad.surface)
    settle(student.window)
    drawn, stages = student.document.example, bench.answer.view.stages
    assert drawn.row is None
    assert np.allclose(stages["original"], drawn.inputs)
    assert np.allclose(stages["rebuilt"].ravel(), output_for(work, drawn), atol=1e-5)


@pytest.mark.slow
def test_the_data_page_chooses_what_to_predict(student):
    views_of(student, rebuilding(speckles()))
    page = student.window.show_page(DataPage)
    settle(student.window)
    fields, document = page.workspace.form.fields, student.document
    student.choose(fields["noise"], "0.3")
    assert document.work.dataset.noise == 0.3
    student.choose(fields["task"], "The class")
    assert (document.work.task.name, document.work.dataset.noise) == ("classification", 0)
    assert not fields["noise"].isVisible()
    document.history.undo()
    assert document.work.task.name == "reconstruction"


@pytest.mark.slow
def test_a_plain_folder_opens_as_a_reconstruction_on_every_page(student, tmp_path):
    for number, picture in enumerate(speckles(side=8).pixels):
        Image.fromarray(picture[..., 0]).save(tmp_path / f"{number}.png")
    student.drop_file(tmp_path)
    student.qtbot.waitUntil(lambda: student.document.work.task.name == "reconstruction")
    assert student.document.work.dataset.classes == ()
    student.train()
    assert not walk(student.window, "1280x640", ["Data", "Build & train", "Test"], thorough=True)


def test_the_axes_of_the_map_move_only_when_points_leave_them_or_huddle():
    shown = np.array([[0.0, 10], [0, 10]])
    assert (steady(shown, np.array([[1.0, 9], [0, 7]])) == shown).all()
    needed = np.array([[1.0, 11], [4, 5]])
    moved = steady(shown, needed)
    assert (moved[:, 0] < needed[:, 0]).all()
    assert (moved[:, 1] > needed[:, 1]).all()
    assert np.ptp(moved[1]) < 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "make", [lambda: rebuilding(speckles()), lambda: rebuilding_sample("penguins")]
)
def test_the_odd_ones_are_in_sight_and_the_codes_can_be_saved(student, tmp_path, monkeypatch, make):
    *_, map_ = views_of(student, work := trained(make(), 3))
    examples = student.window.show_page(PageOfTests).bench.examples
    settle(student.window)
    path = tmp_path / "codes.csv"
    monkeypatch.setattr("labapp.ui.pages.test.codes.ask_where_to_save_csv", lambda *_: path)
    assert examples.save_codes.isVisible()
    examples.save_codes.button.click()
    text = path.read_text("utf-8-sig").splitlines()
    lines = {int(line["row"]) - 1: line for line in csv.DictReader(text)}
    codes = [[float(lines[row][name]) for name in ("z1", "z2")] for row in map_.space.rows]
    assert np.allclose(codes, map_.space.codes, atol=1e-4)
    held_out = [row for row, line in lines.items() if line["part"] == "held out"]
    assert held_out == sorted(work.dataset.split.held_out)
    assert max(held_out, key=lambda row: float(lines[row]["error"])) == examples.model.rows[0]


@pytest.mark.slow
def test_the_noise_is_shown_on_the_chosen_picture_even_if_it_is_held_out(student):
    views_of(student, work := rebuilding(speckles()))
    page, row = student.window.show_page(DataPage), work.dataset.split.held_out[-1:]
    student.document.choose_row(int(row[0]))
    settle(student.window)
    assert np.allclose(page.workspace.augmentation.preview.versions, work.dataset.inputs(row))
