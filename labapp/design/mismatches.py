"""Layers that cannot take what arrives, and a fix for each.

Nothing here asks what class a layer has. It goes by the shapes, and by what each layer says of
itself in `accepts`, `objection` and `alternatives`, so it covers a new kind of layer too.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from labapp.design.attention_hints import after_scores
from labapp.design.autoencoder_hints import about_reshape
from labapp.design.goal import Goal
from labapp.design.pretrained_hints import misplaced
from labapp.design.problem import Problem, insertion, removal, replacement
from labapp.design.problems import last_layer
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import Convolution, Dense, Embedding, Flatten, Layer, MeanOverWords
from labapp.engine.layers.convolution import MOST_FILTERS
from labapp.engine.layers.dense import MOST_UNITS
from labapp.engine.shapes import Holds, Shape

CONVERTERS = (Flatten(), Embedding(), MeanOverWords())  # each changes what a shape holds
NAMES = {
    Holds.FLAT: "a flat list",
    Holds.MAPS: "maps",
    Holds.VECTORS: "a vector for each {}",
    Holds.WORDS: "{} indices",
    Holds.ONE_HOT: "one-hot {}s",
}


@dataclass(frozen=True)
class Wiring:
    graph: Graph
    goal: Goal
    shapes: dict[str, Shape]  # what each layer puts out, for the layers checked so far

    def mismatch(self, id: str) -> Problem | None:
        """What is wrong with this layer's inputs, whose shapes must all be known."""
        layer, inputs = self._sized(self.graph.layers[id]), self._inputs(id)
        if problem := misplaced(self.graph, self.goal, id):
            return problem
        for source in self.graph.sources(id):
            if not layer.accepts(self.shapes[source]):
                return self._not_accepted(Wire(source, id))
        if problem := about_reshape(self.graph, self.goal, id, inputs[0]):
            return problem
        if message := layer.objection(inputs):
            if problem := self._unequal_inputs(id) or after_scores(self.graph, id, blocks=True):
                return problem
            return self._changing(id, message, lambda _: True) or removal(self.graph, id, message)
        gives_sequence = layer.output_shape(inputs).is_sequence
        if self.goal.per_word and inputs[0].is_sequence and not gives_sequence:
            return self._sequence_lost(id)
        if id == OUTPUT and gives_sequence and not self.goal.per_word:
            return self._sequence_left()
        return None

    def _not_accepted(self, wire: Wire) -> Problem:
        graph, (source, id) = self.graph, wire
        layer, given = graph.layers[id], self.shapes[source]

        def needs(holds: Holds) -> str:
            wanted = " or ".join(
                NAMES[each].format(self.goal.input_shape.steps.noun) for each in holds
            )
            return f"{layer.title} needs {wanted}, but gets {given.description}."

        for converter, converted in self._conversions(given):
            if layer.accepts(converted):
                return insertion(graph, wire, needs(converted.holds), converter)
        if given.is_one_hot and Holds.VECTORS in layer.takes and source != INPUT:
            words = Wire(graph.sources(source)[0], source)
            return Problem(
                id,
                needs(Holds.VECTORS),
                "Use an Embedding",
                lambda: graph.insert(Embedding(), words).remove(source),
            )
        # One-hot words are vectors too, so there is no need to name both.
        message = needs(
            layer.takes & ~Holds.ONE_HOT if Holds.VECTORS in layer.takes else layer.takes
        )
        return self._converted_earlier(id, message) or removal(
            graph, id, message + self._missing_from_data(layer)
        )

    def _converted_earlier(self, id: str, message: str) -> Problem | None:
        """What the layer needs may have been there, until an earlier layer converted it."""
        graph, layer = self.graph, self.graph.layers[id]
        found = self._first_before(id, lambda each: layer.accepts(self._inputs(each)[0]))
        if found is None or len(graph.sources(id)) > 1:
            return None
        for label, changed, shape in self._alternatives(found):
            if layer.accepts(shape):
                message += f" Change the {changed.title} before it."
                return replacement(graph, found, message, label, changed, shown_on=id)
        wire, converter = Wire(graph.sources(found)[0], found), graph.layers[found]
        there = self.shapes[wire.source]
        moved = self._output(layer, [there])
        if moved is None or len(moved) != len(there) or not converter.accepts(moved):
            return None
        return Problem(
            id,
            message,
            f"Move it before {converter.title}",
            lambda: graph.remove(id).with_layer(id, layer).splice(id, wire),
        )

    def _missing_from_data(self, layer: Layer) -> str:
        data = self.goal.input_shape
        if layer.takes is Holds.MAPS and not data.is_maps:
            return " This data has no pictures."
        if not layer.takes & (Holds.FLAT | Holds.MAPS) and not data.is_sequence:
            return " This data has no sentences."
        if layer.takes is Holds.WORDS and data.holds is Holds.VECTORS:
            return " This data is numbers already."
        return ""

    def _unequal_inputs(self, id: str) -> Problem | None:
        graph, layer = self.graph, self.graph.layers[id]
        first, *others = graph.sources(id)
        for other in others:
            wanted, given = self.shapes[first], self.shapes[other]
            if not (message := layer.objection([wanted, given])):
                continue
            for source, opposite in ((other, wanted), (first, given)):
                for converter, converted in self._conversions(self.shapes[source]):
                    if converted.holds is opposite.holds:
                        return insertion(graph, Wire(source, id), message, converter)
            wire = Wire(other, id)
            for name, adapter in _adapters(wanted):
                if self._output(adapter, [given]) == wanted:
                    return insertion(graph, wire, message, adapter, name)
            cut = Problem(id, message, "Cut the odd wire", partial(graph.disconnect, [wire]))
            return self._trimmed_branch(id, first, other, message) or cut
        return None

    def _trimmed_branch(self, id: str, one: str, other: str, message: str) -> Problem | None:
        """A layer on just one of two branches may have trimmed the edges of its maps."""
        for each in sorted({*self.graph.leading_to(one)} ^ {*self.graph.leading_to(other)}):
            now = self.shapes[each]
            for label, layer, shape in self._alternatives(each):
                if shape.holds is now.holds and shape[:-1] != now[:-1]:
                    return replacement(self.graph, each, message, label, layer, shown_on=id)
        return None

    def _sequence_lost(self, id: str) -> Problem:
        title, (noun, whole, *_) = self.graph.layers[id].title, self.goal.input_shape.steps
        message = f"Each {noun} needs its own answer, but {title} gives one for the whole {whole}."
        keeping = self._changing(id, message, lambda shape: shape.is_sequence)
        return keeping or removal(self.graph, id, message)

    def _sequence_left(self) -> Problem:
        graph, (noun, whole, *_) = self.graph, self.goal.input_shape.steps
        message = f"The whole {whole} needs one answer, but the network gives one for each {noun}."

        def ending(id: str) -> Problem | None:
            return self._changing(id, message, partial(self._ends_well, id))

        found = self._first_before(OUTPUT, lambda id: bool(ending(id)))
        if found and len(graph.targets(found)) == 1 and (problem := ending(found)):
            return problem
        if self.goal.input_shape.steps.is_fixed:
            return self._unflattened(message)
        last = last_layer(graph) or INPUT
        before = last if isinstance(graph.layers[last], Dense) else OUTPUT
        wire = Wire(graph.sources(before)[0], before)
        return insertion(graph, wire, message, MeanOverWords(), shown_on=OUTPUT)

    def _ends_well(self, id: str, shape: Shape) -> bool:
        """Whether this output of a layer is no sequence, and the layers after it can take it."""
        graph, after, arriving = self.graph, self.graph.leading_to(OUTPUT), shape
        for later in (each for each in after[:-1] if id in graph.leading_to(each)[:-1]):
            if (passed_on := self._output(graph.layers[later], [arriving])) is None:
                return False
            arriving = passed_on
        return not shape.is_sequence

    def _unflattened(self, message: str) -> Problem:
        """Flatten goes as early as it can, so that a Dense sees all the steps together."""
        graph, id = self.graph, OUTPUT
        while len(graph.sources(source := graph.sources(id)[0])) == len(graph.targets(source)) == 1:
            if Holds.FLAT not in graph.layers[source].takes:
                break
            id = source
        if isinstance(graph.layers[id], Dense):
            noun, whole, *_ = self.goal.input_shape.steps
            message = f"Dense sees each {noun} by itself, but the whole {whole} needs one answer."
        return insertion(graph, Wire(source, id), message, Flatten())

    def _changing(self, id: str, message: str, suits: Callable[[Shape], bool]) -> Problem | None:
        """A problem whose fix is the first of the layer's alternatives whose output suits."""
        for label, layer, shape in self._alternatives(id):
            if suits(shape):
                return replacement(self.graph, id, message, label, layer)
        return None

    def _alternatives(self, id: str) -> Iterator[tuple[str, Layer, Shape]]:
        inputs = self._inputs(id)
        for label, layer in self.graph.layers[id].alternatives(inputs).items():
            if shape := self._output(layer, inputs):
                yield label, layer, shape

    def _conversions(self, shape: Shape) -> Iterator[tuple[Layer, Shape]]:
        """Never one that ends a sequence, if each word needs an answer."""
        for converter in CONVERTERS:
            converted = self._output(converter, [shape])
            if not converted or converted.holds is shape.holds:
                continue
            if converted.is_sequence or not self.goal.per_word:
                yield converter, converted

    def _first_before(self, id: str, is_wanted: Callable[[str], bool]) -> str | None:
        """Walks back from a layer, as far as the Input or a join of branches."""
        id = self.graph.sources(id)[0]
        while len(self.graph.sources(id)) == 1:
            if is_wanted(id):
                return id
            (id,) = self.graph.sources(id)
        return None

    def _inputs(self, id: str) -> list[Shape]:
        return [self.shapes[source] for source in self.graph.sources(id)]

    def _sized(self, layer: Layer) -> Layer:
        return layer.sized_for(self.goal.outputs(self.graph.output.function))

    def _output(self, layer: Layer, inputs: list[Shape]) -> Shape | None:
        layer = self._sized(layer)
        return layer.output_shape(inputs) if layer.can_take(inputs) else None


def _adapters(wanted: Shape) -> Iterator[tuple[str, Layer]]:
    """Layers that may give this shape, as in the skip connections of a residual network."""
    if wanted[-1] <= MOST_UNITS:
        yield "Dense", Dense(units=wanted[-1], activation="none")
    if wanted[-1] <= MOST_FILTERS:
        for stride in (1, 2, 4):
            layer = Convolution(filters=wanted[-1], size=1, stride=stride, activation="none")
            yield "a 1×1 Convolution", layer
