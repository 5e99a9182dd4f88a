"""Layers that cannot take the shape that arrives, and what to do about each."""

from labapp.design.problems import Problem, can_join, removal
from labapp.engine.graph import Graph, Wire
from labapp.engine.layers import (
    Add,
    Basis,
    Concatenate,
    Convolution,
    Dense,
    Flatten,
    Output,
    Pooling,
)
from labapp.engine.layers.convolution import MOST_FILTERS
from labapp.engine.layers.dense import MOST_UNITS
from labapp.engine.shapes import Shape


def find_misfit(graph: Graph, id: str, shapes: dict[str, Shape]) -> Problem | None:
    """`shapes` covers every layer that leads to this one."""
    layer, source = graph.layers[id], graph.sources(id)[0]
    shape = shapes[source]
    if isinstance(layer, Dense | Basis | Output) and shape.is_maps:
        message = f"{layer.title} needs a flat list, but gets {shape.description}."
        return Problem(
            id, message, "Insert Flatten", lambda: graph.insert(Flatten(), Wire(source, id))
        )
    if isinstance(layer, Convolution | Pooling):
        if not shape.is_maps:
            return _no_maps(graph, id, shapes)
        return _too_small(graph, id, layer, shape)
    if isinstance(layer, Add | Concatenate):
        return _unlike(graph, id, layer, shapes)
    return None


def _no_maps(graph: Graph, id: str, shapes: dict[str, Shape]) -> Problem:
    layer, path = graph.layers[id], [id]
    while graph.sources(path[-1]) and not (path[-1] in shapes and shapes[path[-1]].is_maps):
        path.append(graph.sources(path[-1])[0])
    message = f"{layer.title} slides over pictures, but gets {shapes[path[1]].description}."
    has_pictures = shapes[path[-1]].is_maps
    if not has_pictures or (isinstance(layer, Pooling) and layer.is_global):
        message += "" if has_pictures else " This data has no pictures."
        return removal(graph, id, message)
    flattener, last_maps = path[-2:]
    return Problem(
        id,
        message,
        f"Move it before {graph.layers[flattener].title}",
        lambda: graph.remove(id).with_layer(id, layer).splice(id, Wire(last_maps, flattener)),
    )


def _too_small(graph: Graph, id: str, layer: Convolution | Pooling, shape: Shape) -> Problem | None:
    padding = layer.padding if isinstance(layer, Convolution) else 0
    room = min(shape[:2]) + 2 * padding
    if layer.size <= room or (isinstance(layer, Pooling) and layer.is_global):
        return None
    part = "filter" if isinstance(layer, Convolution) else "window"
    message = f"A {layer.size}×{layer.size} {part} does not fit in {shape.description}"
    message += ", even with the padding." if padding else "."
    if room == 1 and isinstance(layer, Pooling):
        return removal(graph, id, message)
    smaller = layer.changed(size=room)
    return Problem(id, message, f"Make it {room}×{room}", lambda: graph.with_layer(id, smaller))


def _unlike(
    graph: Graph, id: str, layer: Add | Concatenate, shapes: dict[str, Shape]
) -> Problem | None:
    first, *others = graph.sources(id)
    odd = next((each for each in others if not can_join(layer, shapes[first], shapes[each])), None)
    if odd is None:
        return None
    wanted, given, wire = shapes[first], shapes[odd], Wire(odd, id)
    needs = "inputs of one shape" if isinstance(layer, Add) else "flat lists, or maps of one size"
    message = f"{layer.title} needs {needs}, but gets {wanted.description} and {given.description}."
    if adapter := _adapter(given, wanted):
        name = "a 1×1 Convolution" if isinstance(adapter, Convolution) else adapter.title
        return Problem(id, message, f"Insert {name}", lambda: graph.insert(adapter, wire))
    if padded := _padded_to_keep_size(graph, first, odd, shapes):
        return Problem(id, message, "Pad the convolution", lambda: padded)
    return Problem(id, message, "Cut the odd wire", lambda: graph.disconnect([wire]))


def _adapter(given: Shape, wanted: Shape) -> Convolution | Dense | Flatten | None:
    """A layer that turns one shape into the other, as in a residual network's short cuts."""
    if not wanted.is_maps:
        if given.is_maps:
            return Flatten()
        return Dense(units=wanted[-1], activation="none") if wanted[-1] <= MOST_UNITS else None
    if given.is_maps and wanted[-1] <= MOST_FILTERS:
        for stride in (1, 2, 4):
            adapter = Convolution(filters=wanted[-1], size=1, stride=stride, activation="none")
            if adapter.output_shape([given]) == wanted:
                return adapter
    return None


def _padded_to_keep_size(
    graph: Graph, one: str, other: str, shapes: dict[str, Shape]
) -> Graph | None:
    """The usual cause: a convolution on one branch alone has trimmed the edges of its maps."""
    if shapes[one].is_maps and shapes[other].is_maps:
        for id in sorted({*graph.leading_to(one)} ^ {*graph.leading_to(other)}):
            layer = graph.layers[id]
            if (
                isinstance(layer, Convolution)
                and layer.size % 2
                and layer.padding < layer.size // 2
            ):
                return graph.with_layer(id, layer.changed(padding=layer.size // 2))
    return None
