"""The course's worked examples. Quick ones are built when opened. Slow ones are saved files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from labapp.project import lab_file
from labapp.project.work import Work
from labapp.shipped import shipped

FIRST_OUTPUTS = (0.2, 0.4, 0.1, 0.3)


class WorkedExample(NamedTuple):
    page: str  # the title of the page that shows it best
    make: Callable[[], Work]


def built(*actions: str) -> Work:
    from labapp.teaching.lessons.actions import act

    return reduce(act, actions, Work.of_sample())


def _one_neuron() -> Work:
    return built(
        "open pass-fail",
        "set scaling to None",
        "set Output function to Sigmoid",
        "set Dense weight 1, 1 to 0.1",
        "set Dense weight 1, 2 to 0.05",
        "set Dense bias 1 to -6",
        "type 35, 67",
        "set true answer to pass",
    )


def _composing() -> Work:
    return built(
        "open by-hand",
        "set Dense 2 activation to ReLU",
        "set Dense 1 weight 1, 1 to 1",
        "set Dense 2 weight 1, 1 to 2",
        "set Dense 2 bias 1 to -1",
        "type 2",
    )


def _penguins() -> Work:
    return built(
        "open penguins",
        "set split seed to 0",
        "set features to bill_length_mm, flipper_length_mm",
        "use template linear",
        "set training rows to 12",
        "train",
        "choose row 58",
    )


def _backpropagation() -> Work:
    """The weights are random. The last biases are then moved to give the course's outputs."""
    from labapp.teaching.trace import trace_of

    work = built(
        "open by-hand",
        "set inputs to 2",
        "set answer to 4 classes",
        "set Dense 1 units to 3",
        "set Dense 1 activation to Tanh",
        "set learning rate to 0.3",
        "type 1, 0.5",
        "set true answer to class 3",
    )
    assert work.example is not None
    trace = trace_of(work, work.example)
    last = trace.weights[trace.weighted[-1]]
    biases = np.round(last["b"] + np.log(FIRST_OUTPUTS / trace.Y), 2).astype(last["b"].dtype)
    moved = work.set_by_hand({**trace.weights, trace.weighted[-1]: {**last, "b": biases}})
    return replace(moved, example=work.example)


def _shipped(title: str) -> Work:
    return lab_file.load(shipped("resources", "examples", title + lab_file.SUFFIX))


EXAMPLES = {
    "One neuron": WorkedExample("Look inside", _one_neuron),
    "Composing layers": WorkedExample("Look inside", _composing),
    "Penguins from 12 rows": WorkedExample("Test", _penguins),
    "Backpropagation": WorkedExample("Look inside", _backpropagation),
    **{
        title: WorkedExample("Test", partial(_shipped, title))
        for title in (
            "Digits with a dense network",
            "Digits with LeNet",
            "Finding names",
            "Writing like Shakespeare",
        )
    },
}
