"""The working inside one head of attention: from the scores to what it reads, and back."""

import numpy as np

from labapp.teaching.explainers.explanation import (
    NOW,
    Explanation,
    Piece,
    bracketed,
    equation,
    factor,
    number,
    slope_of,
    summed,
)
from labapp.teaching.explainers.loss_working import Outputs, softmax_working
from labapp.teaching.explainers.one_head import OneHead, at

AT_S, AT_U = at("s"), at("u")
AT_READ = slope_of(f"r_i{NOW}")


def match(here: OneHead) -> Explanation:
    q, k, labels = here.row("queries"), here.read("keys")[here.s], here.trace.labels
    line = equation(
        rf"q{at(here.t)} \cdot k{at(here.s)}", summed([q, k], here.units, here.i), q @ k
    )
    return Explanation(
        f"{here.name}: query meets key",
        f"The dot product says how well the key of {labels[here.s]} matches this query. It takes "
        f"only this head's {here.d} units.",
        [rf"q{NOW} \cdot k{AT_S} = \sum_i q_i{NOW} k_i{AT_S}"],
        [line],
        here.unit_grid({"q": q, "k": k, "q k": q * k}),
    )


def scores(here: OneHead) -> Explanation:
    products, S = here.read("keys") @ here.row("queries"), here.row("scores")
    working = [Piece(number(products[here.s]), "q · k"), here.over_root]
    return Explanation(
        f"{here.name}: the scaled scores",
        f"Every position s gets a score. A sum of d = {here.d} products grows with d, so it is "
        "divided by √d. Otherwise the softmax would give almost everything to one position.",
        [rf"S_{{ts}} = q{NOW} \cdot k{AT_S} / \sqrt{{d}}"],
        [equation(f"S{here.pair}", working, S[here.s], here.trace.labels[here.s])],
        here.position_grid({"q · k": products, "S": S}),
    )


def mask(here: OneHead) -> Explanation:
    S, hidden, noun = here.row("scores"), here.hidden[here.t], here.trace.noun
    M = np.where(hidden, -np.inf, 0)
    working = [Piece(number(S[here.s]), "S"), Piece(f"+ {factor(M[here.s])}", "M")]
    return Explanation(
        f"{here.name}: the causal mask",
        f"A {noun} may not read those that come after it: here {hidden.sum()} of the {len(S)}. "
        "Their scores become −∞, and exp(−∞) = 0, so they get no weight.",
        [r"M_{ts} = 0 \text{ if } s \leq t", r"M_{ts} = -\infty \text{ if } s > t"],
        [equation(f"S{here.pair} + M{here.pair}", working, (S + M)[here.s])],
        here.position_grid({"S": S, "M": M, "S + M": S + M}),
    )


def softmax(here: OneHead) -> Explanation:
    hidden, A = here.hidden[here.t], here.row("attention")
    S = np.where(hidden, -np.inf, here.row("scores"))
    out = Outputs(S, A, A, here.trace.labels, here.s)
    note, lines, columns = softmax_working(out, r"\sum_u \exp(S_{tu})", f"A{here.pair}")
    return Explanation(
        f"{here.name}: the attention weights",
        f"Softmax shares out a total of 1 among the positions that this one may read.{note}",
        [r"A_{ts} = \frac{\exp(S_{ts})}{\sum_u \exp(S_{tu})}"],
        lines,
        here.position_grid({"S": S} | columns | {"A": A}),
    )


def weighted_values(here: OneHead) -> Explanation:
    A, v = here.row("attention"), here.read("values")[:, here.i]
    working = here.summed_over(~here.hidden[here.t], A, v)
    if here.is_off:
        working = [Piece("0", "switched off")]
    return Explanation(
        f"{here.name}: the weighted values",
        "The head reads a mean of the values, weighted by A. Only here does anything pass from one "
        "position to another.",
        [rf"r_i{NOW} = \sum_s A_{{ts}} v_i{AT_S}"],
        [equation(here.symbol("r", here.t), working, here.row("read")[here.i])],
        here.position_grid({"A": A, "v": v, "A v": A * v}),
    )


def _readers(here: OneHead) -> str:
    count = int((~here.hidden[:, here.t]).sum())
    return f"a sum over all the positions u that read it, here {count} of {here.trace.length}"


def value_gradient(here: OneHead) -> Explanation:
    A, at_read = here.read("attention")[:, here.t], here.read("read_gradient")[:, here.i]
    working = here.summed_over(~here.hidden[:, here.t], A, at_read)
    start = slope_of(here.symbol("v", here.t))
    return Explanation(
        f"{here.name}: back to the value",
        f"This position's value went to others too, so its gradient is {_readers(here)}. Each "
        "counts by the weight that it gave.",
        [rf"{slope_of(f'v_i{NOW}')} = \sum_u A_{{ut}}\, {slope_of(f'r_i{AT_U}')}"],
        [equation(start, working, here.row("values_gradient")[here.i])],
        here.position_grid({"A": A, "∂L/∂r": at_read, "product": A * at_read}),
    )


def attention_gradient(here: OneHead) -> Explanation:
    at_A, label = here.row("attention_gradient"), here.trace.labels[here.s]
    working = summed([here.row("read_gradient"), here.read("values")[here.s]], here.units, here.i)
    return Explanation(
        f"{here.name}: back to the attention weights",
        f"More weight on {label} would bring in more of its value. If this gradient is below the "
        "others, that would lower the loss.",
        [rf"{slope_of('A_{ts}')} = \sum_i ({AT_READ})\, v_i{AT_S}"],
        [equation(slope_of(f"A{here.pair}"), working, at_A[here.s])],
        here.position_grid({"A": here.row("attention"), "∂L/∂A": at_A}),
    )


def score_gradient(here: OneHead) -> Explanation:
    A, at_A, at_S = (here.row(n) for n in ("attention", "attention_gradient", "scores_gradient"))
    mean, s = float(A @ at_A), here.s
    working = [
        Piece(f"{number(A[s])} ·", "A"),
        Piece(f"({number(at_A[s], 6)}", "∂L/∂A"),
        Piece(f"− {factor(mean, 6)})", "m"),
    ]
    return Explanation(
        f"{here.name}: back through the softmax",
        "The weights add up to 1, so raising one score takes weight from the rest. What counts is "
        "how far its gradient is from their weighted mean m. Where A is 0, nothing passes.",
        [
            rf"m = \sum_u A_{{tu}}\, {slope_of('A_{tu}')}",
            f"{slope_of('S_{ts}')} = A_{{ts}} ({slope_of('A_{ts}')} - m)",
        ],
        [
            equation("m", here.summed_over(~here.hidden[here.t], A, at_A), mean),
            equation(slope_of(f"S{here.pair}"), working, at_S[s]),
        ],
        here.position_grid({"A": A, "∂L/∂A": at_A, "∂L/∂S": at_S}),
    )


def query_gradient(here: OneHead) -> Explanation:
    at_S, k = here.row("scores_gradient"), here.read("keys")[:, here.i]
    working = [*bracketed(here.summed_over(~here.hidden[here.t], at_S, k)), here.over_root]
    start = slope_of(here.symbol("q", here.t))
    return Explanation(
        f"{here.name}: back to the query",
        "The query was matched with the key of each position s that it may read, so its gradient "
        "is a sum over those positions.",
        [rf"{slope_of(f'q_i{NOW}')} = \sum_s ({slope_of('S_{ts}')})\, k_i{AT_S} / \sqrt{{d}}"],
        [equation(start, working, here.row("queries_gradient")[here.i])],
        here.position_grid({"∂L/∂S": at_S, "k": k}),
    )


def key_gradient(here: OneHead) -> Explanation:
    at_S, q = here.read("scores_gradient")[:, here.t], here.read("queries")[:, here.i]
    working = [*bracketed(here.summed_over(~here.hidden[:, here.t], at_S, q)), here.over_root]
    start = slope_of(here.symbol("k", here.t))
    return Explanation(
        f"{here.name}: back to the key",
        f"This position's key met other queries too, so its gradient is {_readers(here)}.",
        [rf"{slope_of(f'k_i{NOW}')} = \sum_u ({slope_of('S_{ut}')})\, q_i{AT_U} / \sqrt{{d}}"],
        [equation(start, working, here.row("keys_gradient")[here.i])],
        here.position_grid({"∂L/∂S": at_S, "q": q}),
    )
