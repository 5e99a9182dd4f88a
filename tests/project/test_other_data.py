from functools import cache

import pytest

from labapp.project.other_data import with_network_of
from labapp.project.work import Work

sample = cache(Work.of_sample)
KINDS = ["penguins", "penguin-mass", "by-hand", "shapes", "names"]


@pytest.mark.parametrize("new", KINDS)
@pytest.mark.parametrize("old", KINDS)
def test_a_network_runs_on_other_data_or_has_a_problem_to_show(old, new):
    work = with_network_of(sample(new), sample(old))
    assert work.project.graph.layers.keys() == sample(old).project.graph.layers.keys()
    assert work.project.training == sample(old).project.training
    assert work.dataset.source is sample(new).dataset.source
    if work.dataset.choice.kind == sample(old).dataset.choice.kind:
        assert work.checkpoint.step == 0
    else:
        assert work.checkpoint or work.analysis.obstacle.message


def test_a_last_layer_sized_by_hand_follows_the_new_classes():
    old = sample("penguins")
    graph = old.project.graph
    graph = graph.with_layer("dense2", graph.layers["dense2"].changed(units=3))
    work = with_network_of(sample("xor"), old.edited(old.project.with_graph(graph)))
    assert [stage.shape[-1] for stage in work.plan[:-1]] == [2, 8, 2]
