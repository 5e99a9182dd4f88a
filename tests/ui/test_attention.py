"""Attention, the embedding map and a block's card, in the real window."""

import threading
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from labapp.data.samples import SAMPLES
from labapp.data.text.choice import TextChoice
from labapp.data.text.text import Text, shown
from labapp.engine.graph import OUTPUT
from labapp.engine.network import Network
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.ui.canvas import pictures
from labapp.ui.kinds import OWN_VIEWS
from labapp.ui.kinds.sentences.drawing import with_tag_name
from labapp.ui.pages.build import VIEWS
from labapp.ui.views.attention import AttentionView
from labapp.ui.views.axis import Axis
from labapp.ui.views.embedding_map import EmbeddingMapView, turned_toward
from labapp.ui.views.health import ActivationView, GradientView
from labapp.ui.views.surface import SurfaceView
from tests.ui.legibility import faults

VERSE = "Tyger Tyger, burning bright,\nIn the 4 forests of the night;\n"


def verse(template="transformer", context=16, times=12):
    return Work.start(Text("verse", VERSE * times), TextChoice(context=context), template)


def opened(student, work, kind=AttentionView):
    student.document.open(work, None)
    pane = student.window.build.panes[1]
    pane.choose(kind)
    student.glance()
    return pane.view


def test_a_head_is_chosen_read_and_switched_off(student):
    assert not AttentionView.suits(student.document.work)
    view, document = opened(student, verse()), student.document
    checkpoint, whole = student.checkpoint, document.work
    student.click(view, view.tiles[-1].center().toPoint())
    head = view.head
    assert (head.card, head.number) == ("block2", 3)

    matrix = view.matrix
    corner = matrix.rect.topLeft() + QPointF(2, 2)
    weight = head.attention(document.moment.trace(document.example))[matrix.at(corner)]
    assert view.describe(corner, document.moment).endswith(f"{weight:.3f}")
    assert "mask" in view.describe(matrix.rect.topRight() + QPointF(-2, 2), document.moment)
    student.click(view, corner.toPoint())
    assert view.query == matrix.rows[0]

    student.click(view.power)
    assert document.project.graph.layers["block2"].off == (3,)
    assert student.checkpoint is checkpoint
    rows, metric = whole.dataset.split.held_out, whole.task.metric
    scores = [evaluate(each.network(), each.task, rows).score for each in (whole, document.work)]
    assert scores[0] != scores[1]
    student.qtbot.waitUntil(lambda: " → ".join(map(metric.text, scores)) in view.effect())
    document.history.undo()
    assert not view.effect() and not view.head.is_off


def test_unpacking_keeps_the_run_and_undoes_in_one_step(student):
    work = verse()
    trainer = work.trainer()
    trainer.run(steps=1)
    opened(student, work.advanced(trainer.checkpoint()))
    document, inspector = student.document, student.window.build.inspector.layer
    before, answer = document.work, document.moment.answer_to(document.example)
    document.choose_layer("block1")
    assert inspector.count.text().endswith(f"= {before.analysis.stages['block1'].parameters:,}")
    student.click(inspector.unpack)
    assert "block1_attention" in student.board.cards
    assert student.checkpoint is before.checkpoint and not document.work.timeline.edited_at
    np.testing.assert_array_equal(document.moment.answer_to(document.example), answer)
    assert sum(wire.is_skip for wire in student.board.wires.values()) == 2
    document.history.undo()
    assert document.project == before.project and student.checkpoint is before.checkpoint
    document.choose_layer("dense1")
    assert student.layer_field("units").currentText() == "One per token"


def test_a_mirrored_map_is_turned_back():
    places = np.random.default_rng(0).normal(size=(9, 2))
    np.testing.assert_allclose(turned_toward(places[:, ::-1] * (1, -1), places), places)


@pytest.mark.slow
def test_the_tokens_on_the_map_do_not_overlap(student):
    view = opened(student, verse(), EmbeddingMapView)
    assert len(view.labels) > 0.9 * len(view.tokens)
    assert not any(a.intersects(b) for a, b in combinations(view.labels.values(), 2))
    assert "nearest to" in view.describe(view.labels[1].center(), student.document.moment)
    view.set_option("shows_positions", True)
    assert view.tokens == [str(n) for n in range(1, 17)]


@pytest.mark.slow
def test_a_block_dropped_after_the_bigram_gets_a_rate_that_suits_it(student):
    opened(student, verse("bigram"), EmbeddingMapView)
    student.choose_in(student.window.build.canvas_panel.templates, "Empty canvas")
    student.drop_layer("Transformer block", student.canvas.viewport().rect().center())
    assert student.document.project.training == verse().project.training
    for _ in range(5):
        student.click_fix(student.document.work.analysis.problems[0].layer_id)
    assert student.chain() == ["input", "embedding1", "positions1", "block1", "dense1", OUTPUT]
    assert not student.document.work.analysis.problems


@pytest.mark.slow
def test_reversed_digits_show_an_anti_diagonal_without_being_asked(student):
    student.document.open(Work.of_sample("reverse-digits"), None)
    student.train()
    view = student.window.build.panes[1].view
    assert isinstance(view, AttentionView) and view.isVisible()
    steps = range(len(view.tokens))
    assert view.matrix.rows == view.matrix.columns == steps
    trace = student.document.moment.trace(student.document.example)
    assert view.head.attention(trace).argmax(axis=1).tolist() == [*reversed(steps)]


@pytest.mark.slow
@pytest.mark.parametrize("template", ["transformer", "bigram", "lstm-writer"])
def test_every_general_view_that_is_offered_on_a_text_can_be_read_and_clicked(student, template):
    work = verse(template)
    own = [kind for pane in OWN_VIEWS for kind in pane]
    for kind in (each for each in VIEWS if each.suits(work) and each not in own):
        view = opened(student, work, kind)
        view.finish()
        student.click(view)
        assert not view.reason, kind
        assert student.document.layer_id in (None, *work.project.graph.layers)
        assert not faults(student.window), kind


@pytest.mark.slow
def test_a_long_context_is_shown_in_part_and_slow_views_are_not_offered(student):
    work = verse(context=1024, times=200)
    assert not any(each.suits(work) for each in (GradientView, ActivationView, SurfaceView))
    view = opened(student, work)
    student.document.choose_row(0)
    student.qtbot.waitUntil(lambda: not view.reason)
    assert view.matrix.rows[-1] == 1023 and len(view.matrix.rows) < 40
    for option in ("shows_whole", "prefers_arcs"):
        view.set_option(option, True)
        assert not faults(student.window)
    assert 1023 in view.arcs.boxes


def noting_example(drawn, draw, painter, rect, document, id):
    drawn.append((document.example, id))
    draw(painter, rect, document, id)


@pytest.mark.slow
def test_a_long_context_is_never_traced_on_the_windows_thread(student, monkeypatch):
    threads, trace = [], Network.trace

    def noted(network, X):
        threads.append(threading.current_thread())
        return trace(network, X)

    monkeypatch.setattr(Network, "trace", noted)
    view, document = opened(student, verse(context=512, times=120)), student.document
    drawn = []
    monkeypatch.setattr(pictures, "draw", partial(noting_example, drawn, pictures.draw))
    for row in document.work.dataset.split.train[:2]:
        document.choose_row(int(row))
        student.window.grab()
        tokens = [*map(shown, document.example.raw)]
        student.qtbot.waitUntil(lambda tokens=tokens: not view.reason and view.tokens == tokens)
        student.qtbot.waitUntil(lambda: (document.example, OUTPUT) in drawn)
    assert threads and threading.main_thread() not in threads


def test_an_axis_draws_the_numbers_that_it_was_given_room_for(qtbot):
    axis = Axis("left")
    axis.setRange(1.45, 4.05)
    measured = axis.fit(134, 50, 11)
    ((step, values),) = axis.tickValues(*axis.range, 140)
    assert axis.tickStrings(values, 1, step) == measured


def test_a_digit_and_its_tag_do_not_read_as_a_product():
    dataset = Work.start(*SAMPLES["reverse-digits"].load()).dataset
    assert with_tag_name(dataset, "5", dataset.classes.index("3")) == "5→3"
