"""Starting weights that came from another project, and which layers they still apply to.

They are part of the `Project`, so they go wherever it goes: into an undo step, a run's record or
another process. Its JSON has only their key, and a file holds the arrays once under that key.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pydantic import Field, PrivateAttr

from labapp.data.dataset import Dataset
from labapp.data.meaning import Meaning
from labapp.data.reuse import meaning_of
from labapp.engine.arrays import Array, NetworkWeights, Weights
from labapp.engine.graph import INPUT, Graph
from labapp.engine.layers import AnyLayer, Layer
from labapp.engine.plan import Plan, Stage
from labapp.engine.settings import Settings
from labapp.project.saved_run import under, within

# Settings that can change while each weight keeps its job. Sizes are checked on the arrays.
FREE = {"activation", "initialisation", "momentum", "units", "frozen", "off"}


class Origin(Settings):
    """A layer as it was when its weights were trained."""

    if TYPE_CHECKING:
        layer: Layer
    else:  # a file must name a kind that exists
        layer: AnyLayer
    card: str
    after: tuple[str, ...]  # the layers with weights that its inputs had been through


@dataclass
class _Held:
    arrays: dict[str, Array] = field(default_factory=dict, compare=False)  # the key stands for them
    meaning: Meaning | None = field(default=None, compare=False)


class Start(NamedTuple):
    weights: NetworkWeights
    lapsed: dict[str, str]  # for each layer whose weights no longer apply, why


class Borrowed(Settings):
    name: str  # of the project that they came from
    data_name: str
    key: str = Field(pattern=r"^[0-9a-f]{20}$")
    layers: dict[str, Origin]
    _held: _Held = PrivateAttr(default_factory=_Held)

    @classmethod
    def of(
        cls, name: str, dataset: Dataset, plan: Plan, weights: NetworkWeights, seen: Array
    ) -> "Borrowed":
        """`seen` has the marks of all the examples that these weights have learned from."""
        meaning = meaning_of(dataset).model_dump_json().encode()
        arrays = {"meaning": np.frombuffer(meaning, np.uint8), "seen": seen}
        layers, after = {}, _weights_before(plan)
        for stage in plan:
            if stage.array_shapes:
                layers[stage.id] = Origin(layer=stage.layer, card=stage.card, after=after[stage.id])
                own = {each: np.array(weights[stage.id][each]) for each in stage.array_shapes}
                arrays |= under(f"weights/{stage.id}", own)
        borrowed = cls(name=name, data_name=dataset.name, key=_key(arrays), layers=layers)
        borrowed._held.arrays = arrays
        return borrowed

    @property
    def seen(self) -> Array:
        return self._held.arrays["seen"]

    @property
    def meaning(self) -> Meaning:
        held = self._held
        held.meaning = held.meaning or Meaning.model_validate_json(held.arrays["meaning"].tobytes())
        return held.meaning

    def on_card(self, card: str) -> list[str]:
        return [id for id, origin in self.layers.items() if card in (id, origin.card)]

    def kept_in(self, graph: Graph) -> "Borrowed | None":
        """A deleted card takes its weights along, or a new card with its id would get them."""
        return self._only(
            id for id, origin in self.layers.items() if {id, origin.card} & graph.layers.keys()
        )

    def without(self, card: str) -> "Borrowed | None":
        """The layers after it were trained on its outputs, so their weights go too."""
        gone = set(self.on_card(card))
        return self._only(id for id, each in self.layers.items() if not gone & {id, *each.after})

    def _only(self, ids: Iterable[str]) -> "Borrowed | None":
        layers = {id: self.layers[id] for id in ids}
        return self.model_copy(update={"layers": layers}) if layers else None

    def start(self, plan: Plan, dataset: Dataset) -> Start:
        """The weights for this network and data, converted to its scaling and its vocabulary."""
        start, here, after = Start({}, {}), meaning_of(dataset), _weights_before(plan)
        unmet, inputs = self.meaning.unmet_by(here), {INPUT}
        for stage in plan:
            reads_inputs = bool(inputs.intersection(stage.sources))
            if reads_inputs and not stage.array_shapes:
                inputs.add(stage.id)
            if (origin := self.layers.get(stage.id)) is None:
                continue
            weights: Weights | None = within(f"weights/{stage.id}", self._held.arrays)
            if unmet:
                why = f"they need {unmet}"
            elif _design(stage.layer) != _design(origin.layer):
                why = "this card's shape has changed"
            elif after[stage.id] != origin.after or not start.weights.keys() >= {*origin.after}:
                why = "the layers before it are not those that it was trained with"
            elif reads_inputs and not (weights := self._converted(weights, stage, plan, here)):
                why = "only a Dense that reads the inputs directly can be given another scaling"
            elif not (weights := _fitted(weights, stage)):
                why = "this card's shape has changed"
            else:
                start.weights[stage.id] = weights
                continue
            start.lapsed[stage.id] = why
        return start

    def _converted(
        self, weights: Weights | None, stage: Stage, plan: Plan, here: Meaning
    ) -> Weights | None:
        """Weights that give the same outputs from this data's inputs as they did from their own."""
        there = self.meaning
        if not weights or all(
            getattr(there, each) == getattr(here, each) for each in ("names", "centres", "scales")
        ):
            return weights
        places = there.places_of(here)
        if stage.tables:
            return weights | {n: weights[n].take(places, axis) for n, axis in stage.tables.items()}
        between = plan[1 : plan.index(stage)]
        is_direct = all(
            each.layer.keeps_shape and not each.layer.activation_kind for each in between
        )
        if not (is_direct and weights.keys() == {"W", "b"} and there.scales):
            return None
        if any(each.array_shapes for each in between):  # a skip connection mixes them with others
            return None
        # Their input was (x · our scale + our centre − their centre) / their scale.
        W = weights["W"][:, places] * (places >= 0) / np.array(there.scales)[places]
        shift = np.array(here.centres) - np.array(there.centres)[places]
        return {"W": W * np.array(here.scales), "b": weights["b"] + W @ shift}


def _fitted(weights: Weights | None, stage: Stage) -> Weights | None:
    if not weights or weights.keys() != stage.array_shapes.keys():
        return None
    fitted = {}
    for name, shape in stage.array_shapes.items():
        array = weights[name]
        has_row_per_position = stage.layer.marks_order and not stage.layer.penalised
        if has_row_per_position and array.ndim == 2 and array.shape[1:] == shape[1:]:
            array = array.take(np.arange(shape[0]), 0, mode="clip")  # later ones share the last
        if array.shape != shape:
            return None
        fitted[name] = array.astype(np.float32, order="C", copy=False)
    return fitted


def _design(layer: Layer) -> dict[str, object]:
    return {name: value for name, value in layer.structure().items() if name not in FREE}


def _weights_before(plan: Plan) -> dict[str, tuple[str, ...]]:
    weighted = {stage.id for stage in plan if stage.array_shapes}
    before: dict[str, tuple[str, ...]] = {}
    for stage in plan:
        earlier = {id for source in stage.sources for id in (source, *before[source])}
        before[stage.id] = tuple(sorted(earlier & weighted))
    return before


def _key(arrays: dict[str, Array]) -> str:
    hashed = hashlib.sha256()
    for name in sorted(arrays):
        hashed.update(f"{name} {arrays[name].shape} {arrays[name].dtype}".encode())
        hashed.update(arrays[name].tobytes())
    return hashed.hexdigest()[:20]


def pack_borrowed(every: Iterable[Borrowed | None]) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for borrowed in filter(None, every):
        arrays |= under(f"borrowed/{borrowed.key}", borrowed._held.arrays)
    return arrays


def unpack_borrowed(every: Iterable[Borrowed | None], arrays: dict[str, Array]) -> None:
    """Gives those that were read from JSON their arrays."""
    held: dict[str, _Held] = {}
    for borrowed in filter(None, every):
        if borrowed.key not in held:
            held[borrowed.key] = _Held(own := within(f"borrowed/{borrowed.key}", arrays))
            if _key(own) != borrowed.key:
                raise ValueError("the starting weights are not those that were saved")
        borrowed._held = held[borrowed.key]
