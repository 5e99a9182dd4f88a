"""Hints that lead from a lone attention card to a transformer block, one at a time."""

from collections.abc import Iterator
from functools import partial

from labapp.design.goal import Goal
from labapp.design.problem import Problem, removal
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import Add, Dense, LayerNormalisation, Positions, SelfAttention
from labapp.engine.layers.dense import MOST_UNITS
from labapp.engine.shapes import Shape

WIDENING = 4
Hint = partial(Problem, blocks=False)


def attention_hints(graph: Graph, goal: Goal, shapes: dict[str, Shape]) -> Iterator[Problem]:
    used = graph.leading_to(OUTPUT)
    if late := next(filter(None, (after_scores(graph, id, blocks=False) for id in used)), None):
        yield late
        return
    yield from _blind_to_order(graph, used)
    yield from (narrow := [*_too_narrow(graph, shapes, used)])
    # A lone Add has its own message. Other tasks can be solved by attention alone.
    is_wired = all(len(graph.sources(id)) > 1 for id in used if graph.layers[id].max_inputs > 1)
    if goal.predicts_next and is_wired and not narrow:
        ids = (id for id in used if isinstance(graph.layers[id], SelfAttention))
        yield from filter(None, (_missing_part(graph, shapes, used, id) for id in ids))


def after_scores(graph: Graph, id: str, blocks: bool) -> Problem | None:
    """A card that was dropped on the last wire, behind the Dense that has a unit for each answer."""
    layer, last = graph.layers[id], _maker_of(graph, id)
    scorer = graph.layers[last]
    is_behind = isinstance(scorer, Dense) and scorer.units is None
    if not (is_behind and layer.group == "Attention" and OUTPUT in _followers(graph, id)):
        return None

    def fix() -> Graph:
        without = graph.remove(last)
        return without.with_layer(last, scorer).splice(
            last, Wire(without.sources(OUTPUT)[0], OUTPUT)
        )

    message = "The Dense before it gives the final scores, so that Dense should come last."
    return Problem(id, message, "Move Dense to the end", fix, blocks)


def follows_attention(graph: Graph, id: str) -> bool:
    return any(graph.layers[each].ignores_order for each in graph.leading_to(id))


def before_norm(graph: Graph, id: str) -> str:
    """A skip wire starts before a layer norm, so that nothing changes what it carries."""
    return graph.sources(id)[0] if isinstance(graph.layers[id], LayerNormalisation) else id


def skip_round_dense(graph: Graph, shapes: dict[str, Shape], add: str) -> Graph:
    """Finishes a block's second half: a Dense back to the first width, and the skip wire."""
    start = (hidden := graph.sources(add)[0])
    while isinstance(graph.layers[start], Dense):
        start = graph.sources(start)[0]
    back = Dense(units=min(shapes[start][-1], MOST_UNITS), activation="none")
    return graph.insert(back, Wire(hidden, add)).connect(before_norm(graph, start), add)


def _followers(graph: Graph, id: str) -> list[str]:
    return [each for each in graph.layers if each != id and id in graph.leading_to(each)]


def _maker_of(graph: Graph, id: str) -> str:
    """The nearest card, from this one back, that decides the shape."""
    while id != INPUT and graph.layers[id].keeps_shape:
        id = graph.sources(id)[0]
    return id


def _blind_to_order(graph: Graph, used: list[str]) -> Iterator[Problem]:
    """Names only the first such layer, since one fix serves all that follow."""
    for id in used:
        before = graph.leading_to(id)
        if graph.layers[id].ignores_order and not any(graph.layers[e].marks_order for e in before):
            message = "Attention cannot tell what comes first unless the positions are marked."
            stray = next((e for e in used if isinstance(graph.layers[e], Positions)), None)
            label = "Move Positions before it" if stray else "Insert Positions"
            yield Hint(id, message, label, partial(_with_positions, graph, id, stray))
            return


def _with_positions(graph: Graph, reader: str, stray: str | None) -> Graph:
    """Straight after the vectors are made, so that skip connections carry the positions too."""
    if stray:
        larger, id = graph.remove(stray).with_layer(stray, graph.layers[stray]), stray
    else:
        larger, id = graph.add(Positions())
    return larger.splice_after(id, _maker_of(graph, reader))


def _too_narrow(graph: Graph, shapes: dict[str, Shape], used: list[str]) -> Iterator[Problem]:
    """A Dense comes from the palette with a few units, which suits a table."""
    attends = follows_attention(graph, OUTPUT)
    for id in (each for each in used if attends and graph.layers[each] == Dense()):
        given, units = shapes[graph.sources(id)[0]], shapes[id][-1]
        if not given.is_sequence or units >= given[-1]:
            continue
        message = f"It squeezes {given.description} into {units}."
        if follows_attention(graph, id):
            wider = Dense(units=min(WIDENING * given[-1], MOST_UNITS))
            fix = partial(graph.with_layer, id, wider)
            yield Hint(id, f"{message} A block widens them.", f"Give it {wider.units:,} units", fix)
        else:
            yield removal(graph, id, f"{message} Attention needs them all.", blocks=False)


def _missing_part(
    graph: Graph, shapes: dict[str, Shape], used: list[str], id: str
) -> Problem | None:
    (source,), noun = graph.sources(id), shapes[id].steps.noun
    later = [each for each in _followers(graph, id) if each in used]
    if INPUT not in graph.disconnect([Wire(source, id)]).leading_to(OUTPUT):
        message = f"Each {noun} loses its own vector here, and keeps only what it reads."
        return Hint(id, message, "Add a skip connection", partial(_skipped, graph, id, source))
    kinds = [graph.layers[each] for each in later]
    if not any(
        each.ignores_order or vars(each).get("activation", "none") != "none" for each in kinds
    ):
        join = next(each for each in used if each in later and len(graph.sources(each)) > 1)
        message = f"Attention only gathers. Two Dense layers then work on each {noun}."
        fix = partial(_with_dense_half, graph, join, min(shapes[join][-1], MOST_UNITS))
        return Hint(join, message, "Add the Dense layers", fix)
    if not isinstance(graph.layers[source], LayerNormalisation) and not any(
        isinstance(graph.layers[each], LayerNormalisation)
        for each in later
        if _is_post_norm(graph, each)
    ):
        message = "A layer norm before it keeps its scores steady in training."
        fix = partial(graph.insert, LayerNormalisation(), Wire(source, id))
        return Hint(id, message, "Insert Layer norm", fix)
    return None


def _is_post_norm(graph: Graph, id: str) -> bool:
    """Whether all that an Add puts out goes through this card, as in the first transformer."""
    (source, *_) = graph.sources(id)
    return len(graph.sources(source)) > 1 and graph.targets(source) == [id]


def _skipped(graph: Graph, last: str, start: str) -> Graph:
    larger, add = graph.add(Add())
    return larger.splice_after(add, last).connect(before_norm(graph, start), add)


def _with_dense_half(graph: Graph, start: str, width: int) -> Graph:
    last, hidden = start, Dense(units=min(WIDENING * width, MOST_UNITS))
    for layer in (LayerNormalisation(), hidden, Dense(units=width, activation="none")):
        graph, id = graph.add(layer)
        graph, last = graph.splice_after(id, last), id
    return _skipped(graph, last, start)
