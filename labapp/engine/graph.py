"""A network's design: layers, and the wires between them. Every edit returns a new graph."""

from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter
from itertools import count, pairwise
from typing import TYPE_CHECKING, Annotated, NamedTuple, Self

from pydantic import StringConstraints, model_validator

from labapp.engine.layers import AnyLayer, Input, Layer, Output
from labapp.engine.layers.base import Part
from labapp.engine.settings import Settings
from labapp.errors import LabError

INPUT, OUTPUT = "input", "output"
LayerId = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,40}$")]


class Wire(NamedTuple):
    source: str
    target: str


def part_id(card: str, name: str) -> str:
    """It stays the same when the card is unpacked, and so the part keeps its weights."""
    return f"{card}_{name.replace(' ', '')}"


class Graph(Settings):
    """It may be unfinished or mistaken, as `analysis` will say, but it never holds a loop."""

    if TYPE_CHECKING:
        layers: Mapping[str, Layer]
    else:  # a file must name a kind that exists
        layers: dict[LayerId, AnyLayer]
    wires: tuple[Wire, ...] = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        ends = {id: type(each) for id, each in self.layers.items() if each.group is None}
        if ends != {INPUT: Input, OUTPUT: Output}:
            raise ValueError("a network has one Input and one Output")
        for source, target in self.wires:
            if source not in self.layers or target not in self.layers or source == OUTPUT:
                raise ValueError("a wire leads nowhere")
        if any(len(self.sources(id)) > each.max_inputs for id, each in self.layers.items()):
            raise ValueError("a layer has too many inputs")
        self.order()  # raises on a loop
        return self

    @classmethod
    def chain(cls, *layers: Layer, output: Output | None = None) -> "Graph":
        graph = cls(layers={INPUT: Input(), OUTPUT: output or Output()})
        ids = []
        for layer in layers:
            graph, id = graph.add(layer)
            ids.append(id)
        return graph.changed(wires=[Wire(*pair) for pair in pairwise([INPUT, *ids, OUTPUT])])

    @property
    def output(self) -> Output:
        output = self.layers[OUTPUT]
        assert isinstance(output, Output)
        return output

    @property
    def has_pretrained(self) -> bool:
        return any(layer.is_precomputed for layer in self.layers.values())

    def sources(self, id: str) -> list[str]:
        return [wire.source for wire in self.wires if wire.target == id]

    def targets(self, id: str) -> list[str]:
        return [wire.target for wire in self.wires if wire.source == id]

    def order(self) -> list[str]:
        """Every layer, each after all that feed it."""
        return list(TopologicalSorter({id: self.sources(id) for id in self.layers}).static_order())

    def leading_to(self, id: str) -> list[str]:
        """This layer and all that feed it, in an order that depends on the wiring alone."""
        found: dict[str, None] = {}
        waiting = [id]
        while waiting:
            unseen = [source for source in self.sources(waiting[-1]) if source not in found]
            if unseen:
                waiting.append(unseen[0])
            else:
                found[waiting.pop()] = None
        return list(found)

    def add(self, layer: Layer) -> tuple["Graph", str]:
        taken = {id.partition("_")[0] for id in self.layers}  # an unpacked card's id lives on
        id = next(id for n in count(1) if (id := f"{layer.kind}{n}") not in taken)
        return self.with_layer(id, layer), id

    def with_layer(self, id: str, layer: Layer) -> "Graph":
        return self.changed(layers={**self.layers, id: layer})

    def connect(self, source: str, target: str) -> "Graph":
        """If the target has no room for another input, this wire replaces its oldest."""
        if source == OUTPUT or target == INPUT:
            raise LabError("Numbers flow from the Input to the Output, not the other way.")
        if target in self.leading_to(source):
            raise LabError("That wire would make a loop: a layer would wait for its own output.")
        sources = self.sources(target)
        if source in sources:
            return self
        full = len(sources) >= self.layers[target].max_inputs
        graph = self.disconnect([Wire(sources[0], target)]) if full else self
        return graph.changed(wires=[*graph.wires, Wire(source, target)])

    def disconnect(self, wires: Iterable[Wire]) -> "Graph":
        cut = set(wires)
        return self.changed(wires=[wire for wire in self.wires if wire not in cut])

    def splice(self, id: str, wire: Wire) -> "Graph":
        """Puts a loose layer into the middle of a wire."""
        wires = [Wire(id, wire.target) if each == wire else each for each in self.wires]
        return self.changed(wires=[*wires, Wire(wire.source, id)])

    def insert(self, layer: Layer, wire: Wire) -> "Graph":
        larger, id = self.add(layer)
        return larger.splice(id, wire)

    def splice_after(self, id: str, source: str) -> "Graph":
        """Puts a loose layer between `source` and all that it feeds."""
        wires = [Wire(id, each.target) if each.source == source else each for each in self.wires]
        return self.changed(wires=[*wires, Wire(source, id)])

    def remove(self, id: str) -> "Graph":
        """Takes a layer out, and joins its first input to whatever it fed."""
        first_source = self.sources(id)[:1]
        wires = [
            Wire(source, wire.target)
            for wire in self.wires
            if wire.target != id
            for source in (first_source if wire.source == id else [wire.source])
        ]
        layers = {other: layer for other, layer in self.layers.items() if other != id}
        return self.changed(layers=layers, wires=list(dict.fromkeys(wires)))

    def unpack(self, id: str, parts: list[Part]) -> "Graph":
        """Puts the layers that a card stands for in its place."""
        (source,), last = self.sources(id), part_id(id, parts[-1].name)
        layers = {other: layer for other, layer in self.layers.items() if other != id}
        wires = [
            Wire(last, w.target) if w.source == id else w for w in self.wires if w.target != id
        ]
        for part in parts:
            layers[own := part_id(id, part.name)] = part.layer
            wires += [Wire(part_id(id, name) if name else source, own) for name in part.sources]
        return self.changed(layers=layers, wires=wires)
