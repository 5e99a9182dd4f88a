"""A sentence's steps outside the recurrent layers: words into vectors, and losses over words."""

from dataclasses import replace

import numpy as np

from labapp.data.sentences.tokens import SHAPES
from labapp.engine.arrays import UNKNOWN, Array
from labapp.engine.layers import MeanOverWords, Recurrent
from labapp.teaching.stepper import backward_steps as backward
from labapp.teaching.stepper import forward_steps as forward
from labapp.teaching.stepper.explanation import (
    Explanation,
    Grid,
    Line,
    Piece,
    bracketed,
    factor,
    math,
    number,
    product,
    result,
    summed,
)
from labapp.teaching.stepper.grids import names, unit_grid, weight_grid
from labapp.teaching.stepper.notation import output_symbol, parameter_symbol, slope_of, unit_symbol
from labapp.teaching.stepper.worked import Focus
from labapp.teaching.stepper.worked_sentence import MOST_WORDS, WorkedSentence
from labapp.words import counted

NOW = r"^{\langle t \rangle}"


def word_grid(worked: WorkedSentence, columns: dict[str, Array], title: str = "") -> Grid:
    values = np.column_stack(list(columns.values()))
    here = (worked.word, None)
    return Grid(values, worked.labels, list(columns), here, title=title, has_word_rows=True)


def over_words(worked: WorkedSentence, *factors: Array) -> Line:
    """A sum with a term for each word."""
    terms = np.column_stack(factors)
    return summed(terms.prod(axis=1), lambda t: product(*terms[t]), worked.labels, worked.word)


def indices(worked: WorkedSentence, focus: Focus) -> Explanation:
    if not worked.words:
        words = "Type a sentence on the left, or choose one with ‹ and ›."
        return Explanation("There are no words yet", words, grid=Grid(np.zeros((0, 0)), [], []))
    X, has_shapes = worked.example.inputs[0], worked.dataset.encoder.word_shapes
    index, shape = X[worked.word].tolist()
    words = "The network never sees letters. Each word becomes its index in the vocabulary"
    words += ", and a class for its shape." if has_shapes else "."
    if index == UNKNOWN:
        words += f" This word is not in the vocabulary, so it is the unknown word, index {UNKNOWN}."
    if len(worked.example.raw) > MOST_WORDS:
        words += (
            f" This text has {len(worked.example.raw):,} words. This page works with the first "
            f"{MOST_WORDS} only."
        )
    lines = [
        [math("T_x"), result(worked.length, "words")],
        [math(rf"\mathrm{{word}}{NOW}"), result(index, worked.entries[index])],
        [math(rf"\mathrm{{shape}}{NOW}"), result(shape, SHAPES[shape])],
    ]
    columns = {"index": X[:, 0], "shape": X[:, 1]} if has_shapes else {"index": X[:, 0]}
    return Explanation("Indices", words, [], lines[: 2 + has_shapes], word_grid(worked, columns))


def one_hot(worked: WorkedSentence, focus: Focus) -> Explanation:
    ones = worked.positions[worked.word].tolist()
    words = f"x⟨t⟩ has {len(worked.entries):,} places, counted from 0. All hold 0, but for a 1 at "
    words += "the word's index" + (
        " and another, after all the words, for its shape" if len(ones) > 1 else ""
    )
    return Explanation(
        "One-hot",
        f"{words}. So W x⟨t⟩ only picks out the weights that belong to these places.",
        worked.stage(focus.layer_id).layer.formulas(),
        [[math(f"x_{{{place}}}{NOW}"), result(1, worked.entries[place])] for place in ones],
        word_grid(worked, dict(zip(("word's 1", "shape's 1"), worked.positions.T, strict=False))),
    )


def embed(worked: WorkedSentence, focus: Focus) -> Explanation:
    id, j, rows = focus.layer_id, focus.unit, worked.positions[worked.word].tolist()
    found, lit = worked.weights[id]["W"][rows, j], [row == focus.source for row in rows]
    labels = [worked.entries[row] for row in rows]
    terms = summed(found, lambda n: factor(found[n]), labels, lit.index(True) if any(lit) else None)
    shape = r" + W_{\mathrm{shape},\,j}" if len(rows) > 1 else ""
    return Explanation(
        worked.work.analysis.names[id],
        "The word's index picks a row of W, just as multiplying its one-hot vector by W would."
        + (" Its shape picks another row, and the two are added." if shape else ""),
        [rf"x_j{NOW} = W_{{\mathrm{{word}},\,j}}{shape}"],
        [[math(f"x_{{{j + 1}}}{NOW} ="), *terms, result(worked.value(id)[j])]],
        weight_grid(
            worked, focus, worked.weights[id], "This sentence's rows. Double-click to type.", True
        ),
    )


def mean(worked: WorkedSentence, focus: Focus) -> Explanation:
    id, j, source = focus.layer_id, focus.unit, worked.before(focus.layer_id).id
    terms = bracketed(over_words(worked, worked.over_words(source)[:, j]))
    start, Z = math(output_symbol(worked, id, str(j + 1)) + " ="), worked.value(id)
    return Explanation(
        "The mean over the words",
        "One answer needs one vector, so each unit is averaged over the sentence.",
        [
            rf"{output_symbol(worked, id, 'j')} = \frac{{1}}{{T_x}} \sum_t "
            + output_symbol(worked, source, "j")
        ],
        [[start, *terms, Piece(f"/ {worked.length}", "Tₓ"), result(Z[j])]],
        unit_grid(worked, focus, {"mean": Z}),
    )


def loss(worked: WorkedSentence, focus: Focus) -> Explanation:
    own, losses, classes = forward.loss(worked, focus), worked.losses, worked.dataset.classes
    tag = int(worked.tags[worked.word])
    words = f"Each word has its own loss, against its true tag y⟨t⟩, here {classes[tag]}. "
    words += "The sentence's loss is their mean."
    working = own.lines[-1][1:-1]
    if tag >= len(worked.dataset.target.classes):
        words, working = words + " Training never met this tag, so no output stands for it.", []
    terms = [*bracketed(over_words(worked, losses)), Piece(f"/ {worked.length}", "Tₓ")]
    return Explanation(
        "The loss",
        words,
        [own.formulas[0].replace("L =", f"L{NOW} ="), rf"L = \frac{{1}}{{T_x}} \sum_t L{NOW}"],
        [
            [math(f"L{NOW}" + (" =" if working else "")), *working, result(losses[worked.word])],
            [math("L ="), *terms, result(worked.loss)],
        ],
        word_grid(worked, {"L⟨t⟩": losses}),
    )


def output_delta(worked: WorkedSentence, focus: Focus) -> Explanation:
    own = backward.output_delta(worked, focus)
    (start, working, end), (named, formula) = own.lines[0], own.formulas[0].split(" = ")
    shared = [working._replace(text=f"[{working.text}]"), Piece(f"/ {worked.length}", "Tₓ")]
    return replace(
        own,
        title="The error",
        words=f"{own.words} Each word has its own δ, divided by Tₓ because the loss is a mean.",
        formulas=[f"{named} = [{formula}] / T_x"],
        lines=[[start, *shared, end]],
    )


def from_above(worked: WorkedSentence, focus: Focus) -> Line:
    """∂L/∂Z of one unit at this word, as the next layer hands it down."""
    j, above = focus.unit, worked.after(focus.layer_id)
    if above and isinstance(above.layer, MeanOverWords):
        arrived = factor(worked.value(above.id, "upstream")[j])
        return [Piece(arrived, "at the mean"), Piece(f"/ {worked.length}", "Tₓ")]
    if above and isinstance(above.layer, Recurrent):
        W = worked.weights[above.id]["W"][..., j].ravel()
        delta = worked.trace[above.id]["delta"][0, worked.word].ravel()
        return summed(W * delta, lambda i: product(W[i], delta[i]), ["W · δ"] * len(W))
    return backward.from_above(worked, focus)[1]


def row_gradients(worked: WorkedSentence, focus: Focus) -> Explanation:
    id, j = focus.layer_id, focus.unit
    own = math(slope_of(output_symbol(worked, id, str(j + 1))) + " =")
    error = result(worked.value(id, "upstream")[j], worked.labels[worked.word])
    uses = np.flatnonzero((worked.positions == focus.source).any(axis=1)).tolist()
    arrived = worked.over_words(id, "upstream")[uses, focus.unit]
    terms = summed(arrived, lambda n: factor(arrived[n]), [worked.labels[t] for t in uses])
    start = math(slope_of(parameter_symbol(worked, focus)) + " =")
    return Explanation(
        f"{worked.work.analysis.names[id]}: the gradients",
        "A word's vector collects δ from all that it fed. A row adds that up over the words that "
        f"used it, here {counted(len(uses), 'word')}. Rows that were not used get no gradient.",
        [rf"{slope_of('W_{wj}')} = \sum_{{t \text{{ uses }} w}} {slope_of('x_j' + NOW)}"],
        [
            [own, *from_above(worked, focus), error],
            [start, *(terms or [Piece("0")]), result(focus.of(worked.gradients))],
        ],
        weight_grid(worked, focus, worked.gradients[id], "The gradients of this sentence's rows"),
    )


def dense_gradients(worked: WorkedSentence, focus: Focus) -> Explanation:
    id, i, j, source = (
        focus.layer_id,
        focus.unit,
        focus.source or 0,
        worked.before(focus.layer_id).id,
    )
    delta, Z = worked.over_words(id, "delta")[:, i], worked.over_words(source)[:, j]
    factors = {Focus(id, i, j): (delta, Z), Focus(id, i): (delta,)}
    lines = [
        [
            math(slope_of(parameter_symbol(worked, each)) + " ="),
            *over_words(worked, *used),
            result(each.of(worked.gradients)),
        ]
        for each, used in factors.items()
        if each.name_in(worked.weights) in worked.weights[id]
    ]
    term = unit_symbol(worked, id, r"\delta", "i") + output_symbol(worked, source, "j")
    return Explanation(
        f"{worked.work.analysis.names[id]}: the gradients",
        f"Every word used the same weights, so δ · {names(worked, source)[j]} is added up over the "
        "words. For the bias, δ alone is.",
        [rf"{slope_of('W_{ij}')} = \sum_t {term}"],
        lines,
        weight_grid(worked, focus, worked.gradients[id], "Every gradient of this layer"),
    )


def batch(worked: WorkedSentence, focus: Focus) -> Explanation:
    focus = backward.with_source(worked, focus)
    passes, labels = backward.batch_passes(worked)
    lengths = np.array([len(each.targets) for each in passes])
    slopes = np.array([focus.of(each.gradients) for each in passes])
    terms = bracketed(summed(slopes, lambda m: f"{lengths[m]} · {factor(slopes[m])}", labels))
    end = [
        Piece(f"/ {number(lengths.sum())}", "words"),
        result(np.average(slopes, weights=lengths)),
    ]
    return Explanation(
        "A batch averages such gradients",
        f"Training does all of this for a batch of sentences at once, here {len(passes)}. Its loss "
        "is the mean over all their words, so each sentence counts by its length.",
        [slope_of("W") + r" = \sum_i T_x^{(i)} (\partial L^{(i)} / \partial W) / \sum_i T_x^{(i)}"],
        [[math(slope_of(parameter_symbol(worked, focus)) + " ="), *terms, *end]],
        Grid(
            np.column_stack([lengths, [each.loss for each in passes], slopes]),
            labels,
            ["Tₓ", "loss", "gradient"],
        ),
    )
