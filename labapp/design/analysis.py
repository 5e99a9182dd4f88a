"""Works out a graph's shapes and sizes, and what is wrong with it, without making any weights."""

from collections import Counter
from dataclasses import dataclass, replace

from labapp.design.autoencoder_hints import autoencoder_hints
from labapp.design.goal import Goal
from labapp.design.mismatches import Wiring
from labapp.design.problems import Problem, find_problems
from labapp.engine.graph import INPUT, OUTPUT, Graph, part_id
from labapp.engine.layers import Layer
from labapp.engine.plan import Plan, Stage
from labapp.engine.shapes import Shape, Steps
from labapp.errors import LabError


@dataclass(frozen=True)
class Analysis:
    stages: dict[str, Stage]  # every card that the data reaches, and the parts of any such card
    used: list[str]  # the cards that lead to the Output
    names: dict[str, str]  # of the cards and their parts, such as "Dense 2" or "Block 1 attention"
    cards: list[str]  # in the order in which the data meets them
    problems: list[Problem]

    @property
    def parameters(self) -> int:
        return sum(self.stages[id].parameters for id in self.used if id in self.stages)

    @property
    def whole_work(self) -> int:
        """About how many multiplications a new or changed example takes."""
        return sum(self.stages[id].work for id in self.used if id in self.stages)

    @property
    def work(self) -> int:
        """The same for a row of the data, whose features are worked out only once."""
        stages = [self.stages[id] for id in self.used if id in self.stages]
        once = sum(stage.work for stage in stages if stage.layer.is_precomputed)
        return max(1, self.whole_work - once) if self.is_precomputed else self.whole_work

    @property
    def is_precomputed(self) -> bool:
        """Whether the network reads its input only through a layer whose output never changes."""
        stages = [self.stages[id] for id in self.used if id in self.stages]
        first = [stage.layer.is_precomputed for stage in stages if INPUT in stage.sources]
        return bool(first) and all(first)

    @property
    def has_context(self) -> bool:
        """Whether the answer at one step can use more than that step's token."""
        cards = (self.stages[id] for id in self.used if id in self.stages)
        return any(each.layer.mixes_steps for card in cards for each in (card, *card.parts))

    @property
    def obstacle(self) -> Problem | None:
        """The first problem that stops the network from running."""
        return next((problem for problem in self.problems if problem.blocks), None)

    def plan(self) -> Plan:
        if self.obstacle:
            raise LabError(self.obstacle.message)
        stages = (self.stages[id] for id in self.used)
        return tuple(part for stage in stages for part in stage.parts or [stage])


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
            ends = tuple((stages[each].parts or [stages[each]])[-1].id for each in sources)
            stages[id] = stage = _with_parts(_stage(id, layer, ends, inputs))
            shapes[id] = stage.shape
    used = graph.leading_to(OUTPUT)
    parameters = {id: stages[id].parameters for id in used if id in stages}
    problems = [mismatch for mismatch in mismatches if mismatch.layer_id in used]
    problems = problems or find_problems(graph, goal, shapes, parameters)
    steps = goal.input_shape.steps
    problems = [
        replace(each, message=steps.worded(each.message), fix_label=steps.worded(each.fix_label))
        for each in problems
    ]
    first = used if OUTPUT in stages else list(stages)  # cards are numbered as the data meets them
    names = _names(graph, [*first, *used, *order], steps)
    cards = list(names)
    for stage in list(stages.values()):
        prefix = stage.layer.kind.capitalize() + names[stage.id].removeprefix(stage.layer.title)
        for declared, part in zip(stage.layer.parts(stage.input_shapes), stage.parts, strict=True):
            stages[part.id], names[part.id] = part, f"{prefix} {declared.name}"
    analysis = Analysis(stages, used, names, cards, problems)
    if goal.reconstructs and not analysis.obstacle:
        problems += autoencoder_hints(graph, goal, analysis.plan())
    return analysis


def _stage(id: str, layer: Layer, sources: tuple[str, ...], inputs: list[Shape]) -> Stage:
    shape, parameters = layer.output_shape(inputs), layer.parameter_shapes(inputs)
    return Stage(id, layer, sources, inputs, shape, parameters)


def _with_parts(card: Stage) -> Stage:
    shapes, parts = {card.sources[0]: card.input_shapes[0]}, []
    for part in card.layer.parts(card.input_shapes):
        id = part_id(card.id, part.name)
        sources = tuple(
            part_id(card.id, name) if name else card.sources[0] for name in part.sources
        )
        stage = _stage(id, part.layer, sources, [shapes[source] for source in sources])
        parts.append(replace(stage, part_of=card.id))
        shapes[id] = stage.shape
    return replace(card, parts=tuple(parts))


def _names(graph: Graph, order: list[str], steps: Steps) -> dict[str, str]:
    totals = Counter(layer.title for layer in graph.layers.values())
    seen: Counter[str] = Counter()
    names = {}
    for id in dict.fromkeys(order):  # each once, where it first comes
        title = graph.layers[id].title
        seen[title] += 1
        name = steps.worded(title)  # such as "One-hot characters"
        names[id] = f"{name} {seen[title]}" if totals[title] > 1 else name
    return names
