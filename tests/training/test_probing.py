import numpy as np

from labapp.engine.network import Network
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.training.probing import accuracy_when_moved, saliency


def test_saliency_matches_finite_differences():
    work, random = Work.of_sample("shapes"), np.random.default_rng(0)
    network = Network(work.plan, work.checkpoint.weights, np.float64)
    X, direction = random.random((2, 1, *work.dataset.input_shape))
    rise = network.scores(X + 1e-7 * direction) - network.scores(X - 1e-7 * direction)
    assert np.isclose((saliency(network, X, 1) * direction).sum(), rise[0, 1] / 2e-7, rtol=1e-4)


def test_unmoved_pictures_get_the_usual_accuracy():
    work = Work.of_sample("shapes")
    network, rows = work.network(), work.dataset.split.held_out[:40]
    usual = evaluate(network, work.task, rows).right.mean()
    for amounts, accuracies in accuracy_when_moved(network, work.task, rows, lambda _: None):
        assert accuracies[amounts == 0] == [usual]
