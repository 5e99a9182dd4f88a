import numpy as np
import pytest
from PySide6.QtCore import QPointF

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense
from labapp.tasks.scoring import evaluate
from labapp.training.health import gradient_sizes
from labapp.ui.views.scatter import principal_components
from tests.training.runs import short_run


def show(student, *titles):
    pane = student.window.build.panes[0]
    student.choose_in(pane.menu, *titles)
    student.qtbot.waitUntil(lambda: not getattr(pane.view, "is_working", False))
    return pane.view


def test_gradient_sizes_span_the_run_for_twenty_layers(student):
    student.document.open(
        short_run(Graph.chain(*[Dense(activation="sigmoid")] * 19, LAST_DENSE)), None
    )
    student.train()
    work, view = student.document.work, show(student, "Gradient sizes")
    sizes = gradient_sizes(work.network(), work.task, work.dataset.split.train)
    for id, size in sizes.items():
        epochs, heights = view.curves[id].getData()
        assert (epochs[0], epochs[-1]) == (0, 4)
        assert heights[-1] == pytest.approx(np.log10(size))


def test_activations_count_dead_units(student):
    view = show(student, "Activations")
    weights = student.document.work.network().weights
    weights["dense1"]["b"][:3] = -50
    student.document.replace("Edit", student.document.work.set_by_hand(weights))
    assert view.counts["dense1"].toPlainText() == "3 of 8 units dead"


@pytest.mark.parametrize("shape", [(1,), (5,), (6, 6, 4)])
def test_principal_components_match_the_singular_values(shape):
    size = int(np.prod(shape))
    flat = np.random.default_rng(1).normal(size=(80, size)) / np.arange(1, size + 1)
    places, share = principal_components(flat.reshape(80, *shape))
    squares = np.linalg.svd(flat - flat.mean(axis=0), compute_uv=False) ** 2
    assert (places**2).sum(axis=0) == pytest.approx([*squares, 0][:2], rel=1e-3)
    assert share == pytest.approx(squares[:2].sum() / squares.sum(), rel=1e-3)


def test_a_layers_view_never_flips_follows_the_card_and_chooses_examples(student):
    view = show(student, "Layer's view")
    for _ in range(25):
        before = view.places
        student.press("F6")
        assert ((before * view.places).sum(axis=0) > 0).all()
    student.click_card("dense2")
    assert view.note.startswith("Dense 2")
    outlier = view.places[:, 1].argmax()
    at = view.plot.box.mapViewToScene(QPointF(*view.places[outlier]))
    student.click(view, view.plot.mapFromScene(at))
    assert student.document.example.row == view.rows[outlier]


def test_the_surface_is_the_training_loss_over_the_chosen_weights(student):
    student.train()
    show(student, "Loss surface")
    show(student, "Across", "Dense 1: W", "unit 2", "from bill depth")
    view = show(student, "Up", "Dense 2: b", "Gentoo")
    work = student.document.work
    network, (across, up) = work.network(), view.grid
    assert view.path.getData()[0][-1] == network.weights["dense1"]["W"][1, 1]
    network.weights["dense1"]["W"][1, 1], network.weights["dense2"]["b"][2] = across[3], up[20]
    expected = evaluate(network, work.task, work.dataset.split.train).loss
    assert view.losses[20, 3] == pytest.approx(expected, rel=1e-5)
