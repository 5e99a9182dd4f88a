import numpy as np
import pytest
from PySide6.QtCore import QRectF

from labapp.data.tables.plane import slice_inputs
from labapp.tasks.baselines import LINEAR, NEAREST
from labapp.teaching.examples import EXAMPLES, built
from labapp.ui.drawing.legend import legend
from labapp.ui.kinds.tables.decision_map import MOST_RINGED, DecisionMapView
from labapp.ui.views.border import border
from labapp.ui.views.pane import Pane


@pytest.fixture
def open_map(student):
    def open_map(work):
        student.document.open(work, None)
        pane = Pane(student.document, [DecisionMapView])
        student.qtbot.addWidget(pane)
        pane.resize(500, 400)
        pane.show()
        return pane

    return open_map


def inputs_along(view, line):
    x, y = line.getData()
    return slice_inputs(view.dataset, {view.axes[0].index: x, view.axes[1].index: y})


def test_the_border_of_linear_scores_is_exact_and_separates_all_classes():
    random = np.random.default_rng(0)
    centres = random.uniform(0, 60, (30, 2))

    def scores(points):
        return -((points[..., None, :] - centres) ** 2).sum(axis=-1)

    grid = np.stack(np.meshgrid(np.arange(61.0), np.arange(61.0)), axis=-1)
    at_border = scores(border(scores(grid))[:, 0])
    best = np.sort(at_border)
    assert np.mean(best[:, -1] - best[:, -2] < 1e-9) > 0.95  # the rest are where three classes meet
    assert set(np.argsort(at_border)[:, -2:].ravel()) == set(range(30))
    assert not len(border(np.zeros((5, 5, 3))))


@pytest.mark.parametrize("sample", ["moons", "penguins"])
def test_the_network_is_torn_between_two_classes_along_the_line(student, open_map, sample):
    view = open_map(built(f"open {sample}", "set epochs to 20", "train")).view
    shares = np.sort(
        view.task.decode(view.moment().network.predict(inputs_along(view, view.border)))
    )
    assert len(shares) > 200
    assert np.quantile(shares[:, -1] - shares[:, -2], 0.98) < 0.02
    assert not view.switch.isChecked()
    student.click(view.switch)
    student.qtbot.waitUntil(lambda: len(view.baseline_border.getData()[0]) > 0)


def test_twelve_penguins_stand_out_beside_the_baselines_border(student, open_map):
    pane = open_map(EXAMPLES["Penguins from 12 rows"].make())
    view, dataset = pane.view, pane.view.dataset
    train, sizes = dataset.split.train, view.points.data["size"]
    assert len(view.rows) == 342
    assert set(view.rows[sizes == sizes.max()]) == set(train)

    assert view.switch.isChecked()
    assert NEAREST in view.plot.key[1][0]
    groups = [train[dataset.answers[train] == k] for k in range(3)]
    assert view.averages.getData()[0] == pytest.approx(
        [view.axes[0].positions(each).mean() for each in groups]
    )
    student.qtbot.waitUntil(lambda: len(view.baseline_border.getData()[0]) > 0)
    averages = np.array([dataset.inputs(each).mean(axis=0) for each in groups])
    along = inputs_along(view, view.baseline_border)
    distances = np.sort(np.linalg.norm(along[:, None] - averages, axis=-1))
    assert np.quantile(distances[:, 1] - distances[:, 0], 0.95) < 0.01

    student.choose_in(pane.menu, f"Border of the {LINEAR}")
    assert LINEAR in view.plot.key[1][0]
    assert not len(view.averages.data)
    student.click(view.switch)
    assert not view.plot.key


def test_very_many_mistakes_do_not_bury_the_border(open_map):
    view = open_map(built("open xor", "use template linear")).view
    assert len(view.rings.data) == MOST_RINGED
    assert view.rings.zValue() < view.border.zValue()
    assert ("○ some mistakes",) in [each.lines for each in view.plot.labels]
    assert (
        max(each.box.bottom() for each in view.plot.labels)
        < view.plot.box.sceneBoundingRect().top()
    )


def test_a_legend_keeps_names_whole_and_counts_those_without_room(app):
    names = [f"Penguin of the northern colony, number {n}" for n in range(30)]
    *shown, more = legend([(name, "red") for name in names], [], QRectF(0, 0, 160, 120), 11)
    assert shown
    assert [" ".join(each.lines) for each in shown] == names[: len(shown)]
    assert more.lines == (f"+{30 - len(shown)} more",)
    assert more.box.bottom() <= 120
