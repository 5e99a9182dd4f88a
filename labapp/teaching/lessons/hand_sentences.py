"""The sentences for what is set by hand: weights, the chosen example and the threshold."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from labapp.data.dataset import Example
from labapp.engine.arrays import NetworkWeights
from labapp.engine.layers import Convolution
from labapp.engine.settings import Control
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.tasks.ranking import RECALLS
from labapp.teaching.filters import KERNELS, with_classic_filter
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.run_actions import BEST, validation_ranking
from labapp.teaching.lessons.settings import layer_names


def weights_by_name(work: Work) -> NetworkWeights:
    """Ids depend on the order in which cards were added, and names only on the wiring."""
    weights = work.checkpoint.weights if work.checkpoint else {}
    names = work.analysis.names | layer_names(work)
    return {names[id]: arrays for id, arrays in weights.items()}


def changed_weights(old: Work, new: Work, most: int) -> list[tuple[str, str]] | None:
    """The words for each weight that differs, and its new value. None if there are too many."""
    before, found = weights_by_name(old), list[tuple[str, str]]()
    for layer, arrays in weights_by_name(new).items():
        for name, array in arrays.items():
            was = before.get(layer, {}).get(name)
            if was is None or was.shape != array.shape:
                return None
            places = np.flatnonzero(was != array).tolist()
            if len(found) + len(places) > most:
                return None
            for place in places:
                unit, source = divmod(place, array[0].size)
                known = {"W": f"weight {unit + 1}, {source + 1}", "b": f"bias {unit + 1}"}
                words = known.get(name, f"value {place + 1} of {name}")
                text = np.format_float_positional(array.flat[place], trim="-")
                found.append((f"{layer} {words}", text))
    return found


def classic_filters(old: Work, new: Work) -> Iterator[str]:
    before, weights = weights_by_name(old), Measures(new).checkpoint.weights
    for id, name in layer_names(new).items():
        layer = new.project.graph.layers[id]
        if isinstance(layer, Convolution) and layer.size >= 3 and id in weights and name in before:
            for k, filter in enumerate(weights[id]["W"]):
                for kernel in () if np.array_equal(filter, before[name]["W"][k]) else KERNELS:
                    if np.array_equal(
                        with_classic_filter(weights, id, k, kernel)[id]["W"][k], filter
                    ):
                        yield f"set {name} filter {k + 1} to {kernel}"


def threshold_sentence(work: Work) -> str | None:
    """A pick is recorded as that pick, since another seed's network needs another number."""
    value = work.project.threshold
    if work.project.threshold_source == "held_out":
        return f"set threshold to {Control().text(value)}"
    with suppress(LabError):
        ranking = validation_ranking(work)
        for label, key in BEST.items():
            if ranking.best_threshold(key) == value:
                return f"pick a threshold for the best {label}"
        for recall in RECALLS:
            if ranking.threshold_for_recall(recall) == value:
                return f"pick a threshold for a recall of {recall:.0%}"
    return None


def is_same_example(one: Example, other: Example) -> bool:
    if one.row is not None or other.row is not None:
        return one.row == other.row
    return _is_near(one.raw, other.raw) and _is_near(one.answer, other.answer)


def _is_near(one: object, other: object) -> bool:
    """As a sentence holds numbers to ten figures."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_is_near, one, other))
    a, b = np.asarray(one), np.asarray(other)
    if a.shape == b.shape and a.dtype.kind in "fiu" and b.dtype.kind in "fiu":
        return bool(np.allclose(a, b, rtol=1e-8, atol=0, equal_nan=True))
    return np.array_equal(a, b)


def example_sentences(work: Work, shown: Example) -> list[str] | None:
    """They lead from the `shown` example to this work's. None if no sentences can."""
    wanted = Measures(work).example
    if wanted.row is not None:
        return [f"choose row {wanted.row + 1}"]
    ways = [[f"type {text}"] for text in _typed_texts(work, wanted)]
    if wanted.copy_of is not None:
        ways.insert(0, [f"choose row {wanted.copy_of + 1}"])
    elif shown.row is None:
        ways.insert(0, [])
    for way in ways:
        for sentences in (way, *([*way, each] for each in _answer_sentence(work, wanted))):
            with suppress(LabError):
                played = replace(work, example=shown)
                for sentence in sentences:
                    played = act(played, sentence)
                if sentences and is_same_example(Measures(played).example, wanted):
                    return sentences
    return None


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("  ", " \\u0020")


def _typed_texts(work: Work, example: Example) -> Iterator[str]:
    if example.prompt is not None:
        is_plain = example.prompt == " ".join(example.prompt.split()) and example.prompt
        yield example.prompt if is_plain else _quoted(example.prompt)
    yield (text := Measures(work).example_text())
    yield _quoted(text)
    if isinstance(example.raw, tuple):  # a category may hold a comma
        csv.writer(line := io.StringIO()).writerow(example.raw)
        yield line.getvalue().strip()


def _answer_sentence(work: Work, example: Example) -> Iterator[str]:
    if example.answer is None:
        yield "clear the true answer"
    elif classes := work.dataset.classes:
        name = classes[int(example.answer)]
        yield from (f"set true answer to {text}" for text in (name, _quoted(name)))
    else:
        numbers = (Control().text(float(each)) for each in np.ravel(example.answer))
        yield f"set true answer to {', '.join(numbers)}"
