"""A network small enough for pencil and paper, with round numbers for its weights and inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from labapp.data.dataset import Example
from labapp.data.tables.by_hand import ByHand
from labapp.data.tables.choice import TableChoice
from labapp.engine.activations import ACTIVATION_LABELS, ACTIVATIONS
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense, Output
from labapp.engine.shapes import Holds
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.tasks import ClassTask
from labapp.teaching.handouts.blocks import Block
from labapp.teaching.handouts.exercises.dense_sheet import DenseSheet
from labapp.teaching.handouts.worksheet import Exercise, Sheet, signed
from labapp.teaching.trace import Trace
from labapp.words import counted

MOST_WIDE, MOST_LAYERS, MOST_PARAMETERS = 6, 3, 45
WEIGHTS, BIASES, INPUTS = (0.2, 0.4, 0.5, 0.6, 0.8, 1, 1.5), (0.1, 0.2, 0.5, 1), (0.5, 1, 1.5, 2)
RATES = (0.1, 0.2, 0.5)


@dataclass(frozen=True)
class DenseExercise(Exercise[Trace]):
    title = "Backpropagation by hand"
    teaches = Dense
    most_draws = 300

    inputs: tuple[str, ...]
    classes: tuple[str, ...]  # none if the answer is a number
    layers: tuple[Dense, ...]
    output: Output

    @classmethod
    def following(cls, work: Work) -> tuple[Self, str]:
        try:
            note = "Each sheet is one step of backpropagation, in round numbers, for your network:"
            return cls.of(work), note
        except LabError as error:
            return cls.small_for(work), (
                f"{error} The sheets can use this small network instead, with up to four of your "
                "data's inputs and classes. Your project stays as it is."
            )

    @classmethod
    def of(cls, work: Work) -> Self:
        """The project's own network, or a LabError that says why it will not do."""
        if problem := work.analysis.obstacle:
            raise LabError(f"This network cannot run. {problem.message}")
        if work.dataset.input_shape.holds is not Holds.FLAT:
            raise LabError(f"Whole {work.dataset.noun}s are too many numbers to work by hand.")
        if work.task.goal.numbers > 1:
            raise LabError("A worksheet has room for one number to predict, but not for several.")
        first, *stages, _ = work.analysis.plan()
        layers = []
        for stage in stages:
            if not isinstance(layer := stage.layer, Dense):
                name = work.analysis.names[stage.id]
                raise LabError(f"A worksheet needs a plain chain of Dense layers, without {name}.")
            layers.append(Dense(units=layer.units, activation=layer.activation, bias=layer.bias))
        widest, parameters = max(s.shape[-1] for s in (first, *stages)), work.analysis.parameters
        for count, most, what in (
            (parameters, MOST_PARAMETERS, "weights and biases"),
            (widest, MOST_WIDE, "inputs or units side by side"),
            (len(layers), MOST_LAYERS, "layers"),
        ):
            if count > most:
                raise LabError(f"This network has {count:,} {what}. A sheet has room for {most}.")
        if not layers:
            raise LabError("This network has no weights to update.")
        inputs = tuple(work.dataset.input_names)
        return cls(inputs, _classes(work), tuple(layers), work.project.graph.output)

    @classmethod
    def small_for(cls, work: Work) -> Self:
        """Two hidden units, with as many of the data's inputs and classes as a sheet can take."""
        dataset, graph, goal = work.dataset, work.project.graph, work.task.goal
        is_flat = dataset.input_shape.holds is Holds.FLAT
        inputs = tuple(dataset.input_names[:4]) if is_flat else ("feature 1", "feature 2")
        classes = _classes(work)[:4]
        output = graph.output if goal.suits(graph.output.function) else goal.usual_output
        output = output if goal.classes else Output(function="linear")
        activations = (
            layer.activation
            for layer in graph.layers.values()
            if isinstance(layer, Dense) and layer.activation != "none"
        )
        outputs = len(classes) if output.function == "softmax" else 1
        hidden = Dense(units=2, activation=next(activations, "relu"))
        return cls(inputs, classes, (hidden, Dense(units=outputs, activation="none")), output)

    @property
    def widths(self) -> list[int]:
        return [len(self.inputs), *(layer.units or 1 for layer in self.layers)]

    def summary(self) -> str:
        layers = [
            counted(layer.units or 1, "unit")
            + (f" ({ACTIVATION_LABELS[layer.activation]})" if layer.activation != "none" else "")
            for layer in self.layers
        ]
        return " → ".join([counted(len(self.inputs), "input"), *layers, self.output.summary()])

    @cached_property
    def _works(self) -> list[Work]:
        """One for each learning rate. They have no data, so nothing is scaled out of sight."""
        by_hand = ByHand(inputs=len(self.inputs), classes=len(self.classes) or None)
        work = Work.start(by_hand.table(), TableChoice.of_hand(by_hand))
        project = work.project.changed(graph=Graph.chain(*self.layers, output=self.output))
        return [
            work.edited(project.changed(training=project.training.changed(learning_rate=rate)))
            for rate in RATES
        ]

    def drawn(self, random: np.random.Generator) -> Trace:
        work = self._works[random.integers(len(RATES))]
        weights = {
            stage.id: {"W": signed(random, WEIGHTS, units, sources)}
            | ({"b": signed(random, BIASES, units)} if "b" in stage.parameter_shapes else {})
            for stage, (sources, units) in zip(
                work.analysis.plan()[1:-1], pairwise(self.widths), strict=True
            )
        }
        X = signed(random, INPUTS, 1, len(self.inputs))
        answer = random.integers(len(self.classes)) if self.classes else random.choice(INPUTS)
        return Trace(work, Example(X[0].tolist(), X, answer.item()), weights)

    def faults(self, numbers: Trace) -> tuple[int, ...]:
        kinks = silent = unwieldy = dull = 0
        for id, layer in zip(numbers.weighted, self.layers, strict=True):
            a, delta = numbers.value(id, "a"), np.abs(numbers.value(id, "delta"))
            kind = ACTIVATIONS[layer.activation]
            if kind.has_corner:
                kinks += bool(np.abs(a).min() < 0.05)
                silent += bool(a.max() < 0)
                dull += len(a) > 1 and bool(a.min() > 0)  # a unit that is off has its own lesson
            silent += delta.max() < 0.02
            unwieldy += np.abs(a).max() > (2 if kind.saturates_outside else 4)
            unwieldy += delta.max() > 4
        overshoots = numbers.afterwards.loss > numbers.loss - 0.005
        return kinks, silent, unwieldy, overshoots, dull

    def blocks(self, numbers: Trace, sheet: Sheet) -> Iterator[Block]:
        return DenseSheet(self, numbers, sheet).blocks()


def _classes(work: Work) -> tuple[str, ...]:
    if isinstance(task := work.task, ClassTask):
        return task.classes
    return work.dataset.classes if task.goal.classes else ()  # an autoencoder ignores its labels
