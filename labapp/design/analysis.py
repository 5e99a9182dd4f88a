"""Works out a graph's shapes and sizes, and what is wrong with it, without making any weights."""

from collections import Counter
from dataclasses import dataclass

from labapp.design.goal import Goal
from labapp.design.mismatches import Wiring
from labapp.design.problems import Problem, find_problems
from labapp.engine.graph import INPUT, OUTPUT, Graph
from labapp.engine.plan import Plan, Stage
from labapp.errors import LabError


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
    def work(self) -> int:
        return sum(self.stages[id].work for id in self.used if id in self.stages)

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
    shapes, mismatches = {INPUT: goal.input_shape}, []
    order = graph.order()
    for id in order:
        sources = tuple(graph.sources(id))
        if sources and all(source in stages for source in sources):
            if mismatch := Wiring(graph, goal, shapes).mismatch(id):
                mismatches.append(mismatch)
                continue
            layer = graph.layers[id].sized_for(outputs)
            inputs = [shapes[source] for source in sources]
            shapes[id] = shape = layer.output_shape(inputs)
            stages[id] = Stage(id, layer, sources, inputs, shape, layer.parameter_shapes(inputs))
    used = graph.leading_to(OUTPUT)
    parameters = {id: stages[id].parameters for id in used if id in stages}
    problems = [mismatch for mismatch in mismatches if mismatch.layer_id in used]
    problems = problems or find_problems(graph, goal, shapes, parameters)
    first = used if OUTPUT in stages else list(stages)  # cards are numbered as the data meets them
    return Analysis(stages, used, _names(graph, [*first, *used, *order]), problems)


def _names(graph: Graph, order: list[str]) -> dict[str, str]:
    totals = Counter(layer.title for layer in graph.layers.values())
    seen: Counter[str] = Counter()
    names = {}
    for id in dict.fromkeys(order):  # each once, where it first comes
        title = graph.layers[id].title
        seen[title] += 1
        names[id] = f"{title} {seen[title]}" if totals[title] > 1 else title
    return names
