"""Wirings that cannot work on words, or that need words and have none, each with its fix."""

from labapp.design.goal import Goal
from labapp.design.problems import Problem, last_layer, removal
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import Dense, Embedding, MeanOverWords, OneHot, Recurrent
from labapp.engine.shapes import Shape


def find_sentence_misfit(
    graph: Graph, id: str, shapes: dict[str, Shape], goal: Goal
) -> Problem | None:
    layer, sources = graph.layers[id], graph.sources(id)
    shape = shapes[sources[0]]
    if isinstance(layer, Embedding | OneHot):
        return None if shape.is_words else _no_words(graph, id, shapes, "word indices")
    if layer.group == "Images" and shape.is_sequence:
        return removal(graph, id, f"{layer.title} is for pictures, but gets a sentence.")
    for source in sources:
        if shapes[source].is_words:
            return _bare_indices(graph, Wire(source, id))
        if shapes[source].is_one_hot and not isinstance(layer, Dense | Recurrent | MeanOverWords):
            return _bare_one_hot(graph, Wire(source, id))
    if isinstance(layer, Recurrent | MeanOverWords):
        if not shape.is_sequence:
            return _no_words(graph, id, shapes, "a vector for each word")
        return _words_lost(graph, id) if goal.per_word else None
    per_word = [source for source in sources if shapes[source].is_sequence]
    if 0 < len(per_word) < len(sources):
        message = f"{layer.title} cannot join a vector for each word with one for the sentence."
        return _averaging(graph, id, message, Wire(per_word[0], id))
    return _words_left(graph) if id == OUTPUT and per_word and not goal.per_word else None


def _averaging(graph: Graph, id: str, message: str, wire: Wire) -> Problem:
    return Problem(
        id, message, "Insert Mean over words", lambda: graph.insert(MeanOverWords(), wire)
    )


def _giving(graph: Graph, id: str, message: str, gives: str) -> Problem:
    label = "Give every step" if gives == "every" else "Give the last step"
    changed = graph.layers[id].changed(gives=gives)
    return Problem(id, message, label, lambda: graph.with_layer(id, changed))


def _no_words(graph: Graph, id: str, shapes: dict[str, Shape], needs: str) -> Problem:
    layer, source = graph.layers[id], graph.sources(id)[0]
    message = f"{layer.title} needs {needs}, but gets {shapes[source].description}."
    if not shapes[INPUT].is_words:
        return removal(graph, id, f"{message} This data has no sentences.")
    reader = _nearest_reader(graph, source)
    if isinstance(layer, Recurrent | MeanOverWords) and reader:
        message = f"{graph.layers[reader].title} gives only its last step, but {layer.title} "
        return _giving(graph, reader, f"{message}needs {needs}.", "every")
    return removal(graph, id, message)


def _nearest_reader(graph: Graph, id: str) -> str | None:
    """This layer or an earlier one that is recurrent, if no mean or join comes between."""
    while not isinstance(graph.layers[id], Recurrent):
        if isinstance(graph.layers[id], MeanOverWords) or len(graph.sources(id)) != 1:
            return None
        (id,) = graph.sources(id)
    return id


def _bare_indices(graph: Graph, wire: Wire) -> Problem:
    message = (
        f"{graph.layers[wire.target].title} needs numbers, but gets word indices, "
        "which only name the words."
    )
    return Problem(
        wire.target, message, "Insert Embedding", lambda: graph.insert(Embedding(), wire)
    )


def _bare_one_hot(graph: Graph, wire: Wire) -> Problem:
    def use_embedding() -> Graph:
        return graph.insert(Embedding(), Wire(INPUT, wire.source)).remove(wire.source)

    message = (
        f"{graph.layers[wire.target].title} cannot take one-hot words. They go to Dense, "
        "a recurrent layer or Mean over words."
    )
    return Problem(wire.target, message, "Use an Embedding", use_embedding)


def _words_lost(graph: Graph, id: str) -> Problem | None:
    layer, needed = graph.layers[id], "Each word needs its own answer, but"
    if not isinstance(layer, Recurrent):
        return removal(graph, id, f"{needed} {layer.title} leaves one for the whole sentence.")
    if layer.gives == "last":
        return _giving(graph, id, f"{needed} {layer.title} gives only its last step.", "every")
    return None


def _words_left(graph: Graph) -> Problem:
    message = "The whole sentence needs one answer, but the network gives one for each word."
    (source,) = graph.sources(OUTPUT)
    reader = _nearest_reader(graph, source)
    if reader and len(graph.targets(reader)) == 1:
        return _giving(graph, reader, message, "last")
    last = last_layer(graph) or INPUT
    before = last if isinstance(graph.layers[last], Dense) else OUTPUT
    return _averaging(graph, OUTPUT, message, Wire(graph.sources(before)[0], before))
