"""Training touches only the rows of a word table that a batch used."""

from itertools import product

import numpy as np
import pytest

from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.reading import read_tagged
from labapp.design.problems import LAST_DENSE
from labapp.engine.arrays import UNKNOWN
from labapp.engine.graph import Graph
from labapp.engine.layers import Embedding
from labapp.engine.optimizers import RULES
from labapp.project.work import Work
from labapp.training.health import mean_gradients

NAMES = ("Ana", "Bo", "Chidi", "Dara", "Emil", "Fumi")
VERBS = ("met", "saw", "called", "thanked", "heard")


@pytest.fixture(scope="module")
def sentences(tmp_path_factory):
    path = tmp_path_factory.mktemp("tagged") / "names.conll"
    lines = (
        f"We O\n{verb} O\n{name} B-PER\n" + "again O\n" * again
        for name, verb, again in product(NAMES, VERBS, range(3))
    )
    path.write_text("\n".join(lines))
    return read_tagged(path)


def work_on(sentences, template="lstm-tagger", graph=None, **settings):
    work = Work.start(sentences, SentenceChoice.proposed(sentences), template)
    project = work.project
    training = project.training.changed(**settings)
    return work.edited(project.changed(graph=graph or project.graph, training=training))


def after(work, steps):
    trainer = work.trainer()
    trainer.run(steps)
    return work.at(trainer.checkpoint())


@pytest.mark.parametrize("optimizer", RULES)
@pytest.mark.parametrize("template", ["lstm-tagger", "rnn-tagger"])
def test_a_step_moves_the_rows_of_its_own_words_and_no_others(sentences, template, optimizer):
    before = after(work_on(sentences, template, batch_size=1, optimizer=optimizer, l2=0.01), 20)
    trainer = before.trainer()
    trainer.run(1)
    id, axis = ("embedding1", 1) if template == "lstm-tagger" else ("rnn1", (0, 1))
    moved = (trainer.network.weights[id]["W"] != before.checkpoint.weights[id]["W"]).any(axis=axis)
    blamed = trainer.network.gradients[id]["W"].any(axis=axis)
    assert np.array_equal(moved, blamed)
    assert 2 <= moved[: len(before.dataset.encoder.vocabulary)].sum() <= 5


def test_clipping_and_penalties_reach_the_rows(sentences):
    graph = Graph.chain(Embedding(size=3), LAST_DENSE)
    settings = {"optimizer": "sgd", "learning_rate": 1, "batch_size": None, "schedule": "constant"}
    work = work_on(sentences, graph=graph, l2=0.5, clip=0.1, **settings)
    work.dataset.varies_in_training = False
    network = work.network()
    gradients = mean_gradients(network, work.task, work.dataset.split.train)
    for id, own in gradients.items():
        used = own["W"].any(axis=1)
        own["W"][used] += 0.5 * network.weights[id]["W"][used]
    assert not gradients["embedding1"]["W"][UNKNOWN].any()
    step = 0.1 * network.gradient / np.linalg.norm(network.gradient)
    moved = network.parameters - after(work, 1).network().parameters
    np.testing.assert_allclose(moved, step, atol=1e-6)


@pytest.mark.parametrize("template", ["lstm-tagger", "rnn-tagger"])
def test_a_resumed_run_ends_the_same_bit_for_bit(sentences, template):
    work = work_on(sentences, template)
    whole, pieces = after(work, 25), after(after(after(work, 3), 11), 11)
    assert np.array_equal(whole.network().parameters, pieces.network().parameters)


@pytest.mark.parametrize("frozen", [["embedding1"], ["lstm1"], ["lstm1", "dense1"]])
def test_frozen_layers_stay_while_the_others_learn(sentences, frozen):
    graph = work_on(sentences).project.graph
    for id in frozen:
        graph = graph.with_layer(id, graph.layers[id].changed(frozen=True))
    work = work_on(sentences, graph=graph, optimizer="adamw", l2=0.01)
    for id, arrays in after(work, 3).checkpoint.weights.items():
        for name, array in arrays.items():
            assert np.array_equal(array, work.checkpoint.weights[id][name]) == (id in frozen)


@pytest.mark.parametrize("template", ["starter", "lstm-tagger", "rnn-tagger"])
def test_each_tagger_learns_to_find_the_names(sentences, template):
    work = after(work_on(sentences, template), 100)
    dataset, rows = work.dataset, work.dataset.split.held_out
    X = dataset.inputs(rows)
    tags = work.network().predict(X).argmax(axis=-1)[X[..., 0] > 0]
    assert np.array_equal(tags, dataset.answers_of(rows))
