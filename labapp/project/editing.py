"""The edits that the canvas makes. Each returns a new project."""

from collections.abc import Collection

from labapp.design.problems import LAST_DENSE, Problem, last_layer
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import Dense, Layer
from labapp.engine.plan import Stage
from labapp.engine.settings import Settings
from labapp.project.layout import CARDS_IN_A_LINE, Positions, clear_spot, placed
from labapp.project.project import Project


def place(project: Project, layer: Layer, at: tuple[float, float]) -> tuple[Project, str]:
    graph, id = project.graph.add(layer)
    return project.with_graph(graph, **{id: clear_spot(project.card_positions(), at)}), id


def insert(project: Project, layer: Layer, wire: Wire) -> tuple[Project, str]:
    graph, id = project.graph.add(layer)
    return _rewired(project, graph.splice(id, wire)), id


def insert_after(project: Project, layer: Layer, selected: str | None) -> tuple[Project, str]:
    """With no card to follow, the layer goes where a hidden layer belongs."""
    graph, id = project.graph.add(layer)
    if selected is None or selected == OUTPUT:
        last = last_layer(graph)
        ends = [each for each in graph.order() if INPUT in graph.leading_to(each)]
        selected = ends[-1] if last is None else (graph.sources(last) or [INPUT])[0]
    graph = graph.splice_after(id, selected)
    return _rewired(project, graph), id


def splice(project: Project, id: str, wire: Wire) -> Project:
    """Moves a card that is already on the canvas into a wire."""
    graph = project.graph.remove(id).with_layer(id, project.graph.layers[id]).splice(id, wire)
    others = {other: at for other, at in project.positions.items() if other != id}
    return _rewired(project.changed(positions=others), graph)


def connect(project: Project, wire: Wire, instead_of: Wire | None = None) -> Project:
    graph = project.graph.disconnect([instead_of] if instead_of else [])
    return _rewired(_pinned(project), graph.connect(*wire))


def delete(project: Project, ids: Collection[str], wires: Collection[Wire] = ()) -> Project:
    """Deleting a card heals the chain. The Input and the Output always stay."""
    cut = [wire for wire in wires if wire.source not in ids and wire.target not in ids]
    graph = project.graph.disconnect(cut)
    for id in ids:
        if id not in (INPUT, OUTPUT):
            graph = graph.remove(id)
    return (_pinned(project) if cut else project).with_graph(graph)


def unpack(project: Project, stage: Stage) -> Project:
    """A card gives way to the layers that it stands for. They need more room, so all is tidied."""
    graph = project.graph.unpack(stage.id, stage.layer.parts(stage.input_shapes))
    return project.changed(graph=graph, positions={})


def mend(project: Project, problem: Problem) -> Project:
    """If the fix adds cards and leaves a wire running back and up, the cards are tidied."""
    if problem.data_changes:
        return project.changed(data=project.data.changed(**problem.data_changes))
    mended = _rewired(project, problem.fix())
    at, grew = mended.card_positions(), len(mended.graph.layers) > len(project.graph.layers)
    runs_back = any(at[b][0] <= at[a][0] and at[b][1] < at[a][1] for a, b in mended.graph.wires)
    return mended.changed(positions={}) if grew and runs_back else mended


def clear(project: Project) -> Project:
    graph = Graph.chain(output=project.graph.output).changed(wires=())
    return project.changed(graph=graph, positions={INPUT: (0, 0), OUTPUT: (3, 0)})


class Clipping(Settings):
    """Copied cards, with the wires among them."""

    graph: Graph
    positions: Positions


def copy(project: Project, ids: Collection[str]) -> Clipping | None:
    kept = set(ids) - {INPUT, OUTPUT}
    if not kept:
        return None
    graph = project.graph
    layers = {id: layer for id, layer in graph.layers.items() if id in {*kept, INPUT, OUTPUT}}
    wires = [wire for wire in graph.wires if kept.issuperset(wire)]
    positions = {id: at for id, at in project.card_positions().items() if id in kept}
    return Clipping(graph=graph.changed(layers=layers, wires=wires), positions=positions)


def paste(project: Project, clipping: Clipping) -> tuple[Project, list[str]]:
    """The copies arrive loose, below the other cards."""
    graph, renamed = project.graph, {}
    for old in clipping.positions:
        graph, renamed[old] = graph.add(clipping.graph.layers[old])
    wires = [Wire(renamed[source], renamed[target]) for source, target in clipping.graph.wires]
    bottom = max(y for _, y in project.card_positions().values())
    drop = bottom + 1 - min(y for _, y in clipping.positions.values())
    moved = {renamed[old]: (x, y + drop) for old, (x, y) in clipping.positions.items()}
    pasted = project.with_graph(graph.changed(wires=[*graph.wires, *wires]), **moved)
    return pasted, list(moved)


def _pinned(project: Project) -> Project:
    """Cards should not jump about while the student is wiring them."""
    return project.changed(positions=project.card_positions())


def _rewired(project: Project, graph: Graph) -> Project:
    """A fresh Dense that comes to be last takes over "one per class" from the one before."""
    before, last = last_layer(project.graph), last_layer(graph)
    if last is not None and last != before and graph.layers[last] == Dense():
        graph = graph.with_layer(last, LAST_DENSE)
        for id in graph.leading_to(last)[:-1]:
            if graph.layers[id] == LAST_DENSE:
                graph = graph.with_layer(id, Dense())
    positions = project.positions and placed(graph, project.positions)
    across = [x for x, _ in positions.values()]
    grew = len(graph.layers) > len(project.graph.layers)
    if grew and across and max(across) - min(across) >= CARDS_IN_A_LINE - 0.5:
        positions = {}  # a longer line would be too small to read, so it wraps
    return project.changed(graph=graph, positions=positions)
