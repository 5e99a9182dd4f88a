"""What is wrong with one card, and the edit that mends it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from labapp.engine.graph import Graph, Wire
from labapp.engine.layers import Layer


@dataclass(frozen=True)
class Problem:
    layer_id: str
    message: str
    fix_label: str
    fix: Callable[[], Graph]
    blocks: bool = True  # if not, the network runs, but probably not as the student meant
    data_changes: Mapping[str, object] = field(default_factory=dict)  # if the fix is to the data
    gets_weights: bool = False  # if the fix is no edit, but to download the pretrained weights


def removal(graph: Graph, id: str, message: str, blocks: bool = True) -> Problem:
    """A problem whose fix is to take the card out."""
    return Problem(id, message, "Remove it", lambda: graph.remove(id), blocks)


def insertion(
    graph: Graph, wire: Wire, message: str, layer: Layer, name: str = "", shown_on: str = ""
) -> Problem:
    """A problem whose fix is to put a layer into a wire."""
    label = f"Insert {name or layer.title}"
    return Problem(shown_on or wire.target, message, label, lambda: graph.insert(layer, wire))


def replacement(
    graph: Graph, id: str, message: str, label: str, layer: Layer, shown_on: str = ""
) -> Problem:
    """A problem whose fix is to change a card's settings."""
    return Problem(shown_on or id, message, label, lambda: graph.with_layer(id, layer))
