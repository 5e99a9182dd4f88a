"""Works out a graph's shapes and sizes, and what is wrong with it, without making any weights."""

import math
from collections import Counter
from dataclasses import dataclass

from labapp.engine.arrays import Shape
from labapp.engine.graph import INPUT, OUTPUT, Graph
from labapp.engine.layers import Layer
from labapp.engine.problems import Goal, Problem, find_problems
from labapp.errors import LabError


@dataclass(frozen=True)
class Stage:
    """A layer in its place in a network, with every size known."""

    id: str
    layer: Layer
    sources: tuple[str, ...]
    input_shapes: list[Shape]
    shape: Shape
    parameter_shapes: dict[str, Shape]

    @property
    def parameters(self) -> int:
        return sum(math.prod(shape) for shape in self.parameter_shapes.values())


Plan = tuple[Stage, ...]  # from the Input to the Output


@dataclass(frozen=True)
class Analysis:
    stages: dict[str, Stage]  # every layer that the data reaches
    used: list[str]  # the layers that lead to the Output
    names: dict[str, str]  # such as "Dense 2"
    problems: list[Problem]

    @property
    def parameters(self) -> int:
        return sum(self.stages[id].parameters for id in self.used if id in self.stages)

    @property
    def obstacle(self) -> Problem | None:
        """The first problem that stops the network from running."""
        return next((problem for problem in self.problems if problem.blocks), None)

    def plan(self) -> Plan:
        if self.obstacle:
            raise LabError(self.obstacle.message)
        return tuple(self.stages[id] for id in self.used)


def analyse(graph: Graph, goal: Goal) -> Analysis:
    outputs = goal.outputs(graph.output.function)
    stages = {INPUT: Stage(INPUT, graph.layers[INPUT], (), [], goal.input_shape, {})}
    order = graph.order()
    for id in order:
        sources = tuple(graph.sources(id))
        if sources and all(source in stages for source in sources):
            layer = graph.layers[id].sized_for(outputs)
            shapes = [stages[source].shape for source in sources]
            shape = layer.output_shape(shapes)
            stages[id] = Stage(id, layer, sources, shapes, shape, layer.parameter_shapes(shapes))
    used = graph.leading_to(OUTPUT)
    problems = find_problems(
        graph,
        goal,
        shapes={id: stage.shape for id, stage in stages.items()},
        parameters={id: stages[id].parameters for id in used if id in stages},
    )
    return Analysis(stages, used, _names(graph, dict.fromkeys([*(used if OUTPUT in stages else stages), *used, *order])), problems)


def _names(graph: Graph, order: dict[str, None]) -> dict[str, str]:
    totals = Counter(layer.title for layer in graph.layers.values())
    seen: Counter[str] = Counter()
    names = {}
    for id in order:
        title = graph.layers[id].title
        seen[title] += 1
        names[id] = f"{title} {seen[title]}" if totals[title] > 1 else title
    return names
