"""The offered fixes lead from a misplaced pretrained card to a network that suits it."""

import pytest

from labapp import limits
from labapp.data.pictures.augment import Augmentation
from labapp.engine.layers import Pretrained
from labapp.project import editing
from tests.tools.noise import noisy_bands

pytestmark = pytest.mark.usefixtures("pretrained")


def with_card(work, after):
    return work.edited(editing.insert_after(work.project, Pretrained(), after)[0])


def mended(work):
    for _ in range(8):
        if not (problems := work.analysis.problems):
            return work
        work = work.edited(editing.mend(work.project, problems[0]))
    pytest.fail(f"The fixes go round in a circle: {problems[0].message}")


@pytest.mark.parametrize("template", ["small-cnn", "residual"])
@pytest.mark.parametrize("after", ["input", "convolution2", None])
def test_it_takes_the_place_of_a_networks_convolutions(template, after):
    work = noisy_bands((16, 16, 3), 8, template)
    work = mended(with_card(work.with_data(work.project.data.changed(colour=False)), after))
    kinds = [stage.layer.kind for stage in work.plan]
    assert kinds[1] == "pretrained" and not {"convolution", "pooling"} & set(kinds)
    assert {"standardise", "batchnorm"} & set(kinds)
    assert work.dataset.input_shape.sizes == (160, 160, 3)


def test_it_says_why_augmentation_is_slow():
    work = noisy_bands((16, 16, 1), 8, "pretrained")
    varied = work.with_data(work.project.data.changed(augmentation=Augmentation(flip=True)))
    (problem,) = varied.analysis.problems
    assert "slow" in problem.message and not problem.blocks
    assert not mended(varied).dataset.varies_in_training


def test_it_does_not_start_on_a_huge_set(monkeypatch):
    monkeypatch.setattr(limits, "PRETRAINED_PICTURES", 7)
    work = with_card(noisy_bands((16, 16, 1), 8), "input")
    assert "many minutes" in work.analysis.obstacle.message
    assert not mended(work).project.graph.has_pretrained


def test_it_cannot_be_an_autoencoders_start():
    work = noisy_bands((16, 16, 1), 8)
    work = with_card(work.with_data(work.project.data.changed(task="reconstruction")), "input")
    assert "rebuild" in work.analysis.obstacle.message
