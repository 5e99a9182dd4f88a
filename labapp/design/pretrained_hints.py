"""What a pretrained card needs of the cards around it, and of the pictures."""

from collections.abc import Iterator
from functools import partial, reduce

from labapp import limits, pretrained_file
from labapp.design.goal import Goal
from labapp.design.problem import Problem, removal
from labapp.engine.graph import INPUT, OUTPUT, Graph
from labapp.engine.layers import BatchNormalisation, LayerNormalisation, Reshape, Standardise
from labapp.engine.layers.pretrained import PRETRAINED_SIZE, SMALLEST_SIDE
from labapp.engine.shapes import Holds

SCALING = (Standardise, BatchNormalisation, LayerNormalisation)


def too_many(pictures: int) -> str | None:
    if pictures <= limits.PRETRAINED_PICTURES:
        return None
    return (
        f"The pretrained network would take many minutes over {pictures:,} pictures. "
        "That many are enough to train from scratch."
    )


def misplaced(graph: Graph, goal: Goal, id: str) -> Problem | None:
    """What stops this card from running, if it is a pretrained one."""
    layer = graph.layers[id]
    if not (layer.is_precomputed and layer.accepts(goal.input_shape)):
        return None
    if goal.reconstructs:
        message = "Its features say what a picture shows. They are too few to rebuild its pixels."
        return removal(graph, id, message)
    if refusal := too_many(goal.pictures.rows):
        return removal(graph, id, refusal)
    if graph.sources(id) != [INPUT]:
        message = "It learned from whole photographs, so it must come straight after Input."
    elif spare := _map_cards_after(graph, id):
        message = (
            f"It gives a flat list of features, so {graph.layers[spare[0]].title} has no maps."
        )
    elif reason := pretrained_file.why_absent():
        return Problem(id, reason, "Download them", lambda: graph, gets_weights=True)
    else:
        return None
    return Problem(id, message, "Use it in place of the map cards", lambda: _in_front(graph, id))


def _map_cards_after(graph: Graph, id: str) -> list[str]:
    """Those that cannot take its features, up to any card that makes maps of them again."""
    found, reached = [], {id}
    for each in graph.order():
        layer = graph.layers[each]
        if reached.intersection(graph.sources(each)) and not isinstance(layer, Reshape):
            reached.add(each)
            is_for_maps = Holds.MAPS in layer.takes and Holds.FLAT not in layer.takes
            found += [each] * is_for_maps
    return found


def _in_front(graph: Graph, id: str) -> Graph:
    if graph.sources(id) != [INPUT]:
        others = reduce(
            Graph.remove, [each for each in graph.leading_to(id) if each != INPUT], graph
        )
        graph = others.with_layer(id, graph.layers[id]).splice_after(id, INPUT)
    return reduce(Graph.remove, _map_cards_after(graph, id), graph)


def pretrained_hints(graph: Graph, goal: Goal) -> Iterator[Problem]:
    """For a network that runs. Each of these would cost it accuracy or time."""
    used, (height, width, channels) = graph.leading_to(OUTPUT), (*goal.input_shape, 0, 0)[:3]
    for id in (each for each in used if graph.layers[each].is_precomputed):

        def about_data(message: str, label: str, id: str = id, **changes: object) -> Problem:
            return Problem(id, message, label, lambda: graph, blocks=False, data_changes=changes)

        if min(height, width) < SMALLEST_SIDE:
            message = f"Pictures of {width}×{height} are too small for it to do well."
            label = f"Use {PRETRAINED_SIZE}×{PRETRAINED_SIZE}"
            yield about_data(message, label, size=PRETRAINED_SIZE)
        if channels < goal.pictures.channels:
            yield about_data("It learned from colour, but gets grey.", "Use colour", colour=True)
        if not any(isinstance(graph.layers[each], SCALING) for each in used):
            message = "Its features differ in scale, which makes them harder to learn from."
            yield Problem(id, message, "Insert Standardise", partial(_scaled, graph, id), False)
        if goal.pictures.are_varied:
            message = "Training is slow: augmented pictures need new features at every step."
            yield about_data(message, "Turn augmentation off", augmentation={})


def _scaled(graph: Graph, id: str) -> Graph:
    graph, added = graph.add(Standardise())
    return graph.splice_after(added, id)
