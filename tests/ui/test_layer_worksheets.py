"""Each key, as printed, against a calculation that starts from the numbers printed on its sheet."""

import io
import math
import re
from itertools import product

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QLocale

from labapp.engine.activations import ACTIVATIONS
from labapp.engine.graph import Graph
from labapp.engine.layers import GRU, LSTM, RNN, Convolution, Dense, Flatten, Pooling
from labapp.project.work import Work
from labapp.teaching.handouts.exercises import EXERCISES, kind_for
from labapp.teaching.handouts.exercises.attention import AttentionExercise
from labapp.teaching.handouts.exercises.convolution import ConvolutionExercise
from labapp.teaching.handouts.exercises.recurrent import RecurrentExercise
from labapp.teaching.handouts.worksheet import Variant
from labapp.ui.handouts.pdf import as_pdf
from labapp.ui.handouts.worksheet_dialog import WorksheetDialog
from labapp.ui.widgets.equations import maths_font
from tests.ui.test_worksheets import BENDS, printed, text_of

MODES = ("max", "average", "sum")
WINDOWS = [{}, {"stride": 1}, {"size": 3, "stride": 1}, {"size": 3}, {"is_global": True}]
CONVOLUTIONS = [
    ConvolutionExercise(
        Convolution(filters=1, size=size, stride=stride, padding=padding, activation=f, bias=bias),
        Pooling(mode=mode, **window),
    )
    for size, stride, padding, f, bias, mode, window in product(
        (2, 3), (1, 2), (0, 1), ACTIVATIONS, (True, False), MODES, WINDOWS
    )
]
RECURRENTS = [
    RecurrentExercise(layer, is_one_hot)
    for layer in (RNN(units=3), GRU(units=2), LSTM(units=2))
    for is_one_hot in (False, True)
]
HEADS = [AttentionExercise(causal) for causal in (False, True)]
TOKENS = ["t = 1", "t = 2", "t = 3"]
GATES = {
    "RNN": ["unit"],
    "GRU": ["reset gate r", "update gate z", "candidate n"],
    "LSTM": ["input gate i", "forget gate f", "output gate o", "candidate g"],
}


@pytest.fixture(autouse=True)
def letter_paper(app):
    """It is shorter than A4."""
    before = QLocale()
    QLocale.setDefault(QLocale("en_US"))
    yield
    QLocale.setDefault(before)


def sheet_and_key(exercise, number):
    maths_font(17)  # as after a visit to Look inside; Qt may then take missing signs from it
    variant = Variant(number, "Student A")
    pdf = as_pdf("", [exercise.handout(variant, is_key) for is_key in (False, True)])
    pages = PdfReader(io.BytesIO(pdf)).pages
    assert len(pages) == 2
    texts = (page.extract_text().replace("−", "-").replace("∞", "999") for page in pages)
    sheet, key = (" ".join(text.split()) for text in texts)
    assert not re.search(r"\d\.\d{3}", sheet)
    assert_the_working_adds_up(key)
    return sheet, key


def assert_the_working_adds_up(key):
    """Every "= 2 · 3 + 1 = 7". It starts from rounded numbers, so it may be a little off."""
    sums = re.findall(r"= ((?:[-+·/()\[\]\d., √]|max|tanh|σ)+) = (-?\d+(?:\.\d+)?)", key)
    names = {"tanh": math.tanh, "σ": sigmoid, "max": max}
    assert len(sums) >= 5
    for working, result in sums:
        python = working.replace("√2", "2**0.5").translate(str.maketrans("·[]", "*()"))
        assert eval(python, names) == pytest.approx(float(result), abs=0.01), working


def agrees(key, title, labels, expected):
    expected = np.reshape(expected, (len(labels), -1))
    assert printed(key, title, labels) == pytest.approx(expected, abs=0.0005 + 1e-9), title


def dot(first, second):
    return sum(p * q for p, q in zip(first, second, strict=True))


def sigmoid(a):
    return 1 / (1 + math.exp(-a))


def tensor(values):
    import torch

    return torch.tensor(np.array(values, float))


def places(name, count):
    return [f"{name}{n}" for n in range(count)]


def maps_by_loops(X, W, b, stride, padding, bend, mode, window, step):
    def pixel(row, column):
        row, column = row - padding, column - padding
        return X[row][column] if 0 <= row < len(X) and 0 <= column < len(X) else 0

    def weighed(y, x):
        return b + sum(W[i][j] * pixel(y + i, x + j) for i, j in product(range(len(W)), repeat=2))

    def pooled(y, x):
        seen = [Z[y + i][x + j] for i, j in product(range(window), repeat=2)]
        return {"max": max(seen), "sum": sum(seen), "average": sum(seen) / len(seen)}[mode]

    starts = range(0, len(X) + 2 * padding - len(W) + 1, stride)
    a = [[weighed(y, x) for x in starts] for y in starts]
    Z = [[float(BENDS[bend](np.float64(each))) for each in row] for row in a]
    starts = range(0, len(Z) - window + 1, step)
    return a, Z, [[pooled(y, x) for x in starts] for y in starts]


def maps_by_torch(X, W, b, stride, padding, bend, mode, window, step):
    from torch.nn import functional as F

    a = F.conv2d(tensor([X]), tensor([[W]]), tensor([b]), stride, padding)
    if bend == "gelu":
        Z = F.gelu(a, approximate="tanh")
    else:
        Z = a if bend == "none" else getattr(F, bend.replace("-", "_"))(a)
    if mode == "max":
        return a[0], Z[0], F.max_pool2d(Z, window, step)[0]
    divisor = 1 if mode == "sum" else None
    return a[0], Z[0], F.avg_pool2d(Z, window, step, divisor_override=divisor)[0]


def check_convolution(sheet, key, maps):
    stride, padding = map(int, re.search(r"stride is (\d) and the padding is (\d)", sheet).groups())
    b = float(found[1]) if (found := re.search(r"b = (-?[\d.]+)\.", sheet)) else 0
    rows = places("row ", len(re.findall(r"row \d", sheet)))
    X = printed(sheet, "Picture X", rows[padding : len(rows) - padding]).tolist()
    W = printed(sheet, "Filter W", places("i = ", len(re.findall(r"i = \d", sheet)))).tolist()
    named = (name for name, kind in ACTIVATIONS.items() if f"after {kind.label}" in sheet)
    bend = next(named, "none")
    kept, *sizes = re.search(r"Pooling: the (\w+)(?:.*?(\d)×\d window.*?(\d))?", sheet).groups()
    window, step = (int(each or 4) for each in sizes)
    a, Z, P = maps(X, W, b, stride, padding, bend, kept.replace("largest", "max"), window, step)
    agrees(key, "Sums a", places("y = ", len(a)), np.asarray(a))
    if bend != "none":
        agrees(key, "Map Z", places("y = ", len(a)), np.asarray(Z))
    agrees(key, "Pooled map", places("y = ", len(P)), np.asarray(P))
    question = re.search(r"has (\d+) filters.*? a (\d+)×\d+ picture with (\d)", sheet)
    filters, side, channels = map(int, question.groups())
    width = len(range(0, side + 2 * padding - len(W) + 1, stride))
    parameters = filters * len(W) ** 2 * channels + filters * ("each with a bias" in sheet)
    agrees(key, "A whole layer", ["answer"], [filters, width, parameters])


def step_by_loops(kind, x, h, c, W, U, b, second_b):
    """The answers in the table of sums, and the new states."""
    n = len(h)
    Wx = [dot(row, x) + bias for row, bias in zip(W, b, strict=True)]
    Uh = [dot(row, h) + bias for row, bias in zip(U, second_b, strict=True)]
    a = [p + q for p, q in zip(Wx, Uh, strict=True)]
    gates = [sigmoid(each) for each in a[:-n]]
    if kind == "GRU":
        a[-n:] = [Wx[2 * n + u] + gates[u] * Uh[2 * n + u] for u in range(n)]
    new = [math.tanh(each) for each in a[-n:]]
    if kind == "RNN":
        return [Wx, Uh, a], [new]
    if kind == "GRU":
        states = [[(1 - gates[n + u]) * new[u] + gates[n + u] * h[u] for u in range(n)]]
    else:
        c = [gates[n + u] * c[u] + gates[u] * new[u] for u in range(n)]
        states = [c, [gates[2 * n + u] * math.tanh(c[u]) for u in range(n)]]
    return [Wx, Uh, a, gates + new], states


def step_by_torch(kind, x, h, c, *weights):
    """PyTorch does not show its gates, so those come from the loops."""
    import torch

    cell = getattr(torch.nn, f"{kind}Cell")(len(x), len(h)).double().requires_grad_(False)
    order = [0, 1, 2, 3, 6, 7, 4, 5] if kind == "LSTM" else slice(None)  # it has i, f, g, o
    for parameter, values in zip(cell.parameters(), weights, strict=True):
        parameter.copy_(tensor(values)[order])
    if kind == "LSTM":
        states = cell(tensor(x), (tensor(h), tensor(c)))[::-1]
    else:
        states = [cell(tensor(x), tensor(h))]
    return step_by_loops(kind, x, h, c, *weights)[0], [each.tolist() for each in states]


def check_recurrent(sheet, key, step):
    kind = re.search(r"This (\w+) reads", sheet)[1]
    inputs = [name for name in ("x₁", "x₂", "x₃") if name in sheet]
    units = [name for name in ("unit 1", "unit 2", "unit 3") if name in sheet]
    rows = units if kind == "RNN" else [gate + unit for gate in GATES[kind] for unit in "₁₂"]
    x, before = printed(sheet, "Input", inputs)[:, 0], printed(sheet, "State before", units)
    W, U, b = np.hsplit(printed(sheet, "Weights", rows), [len(x), len(x) + len(units)])
    second_b = b[:, 1] if kind == "GRU" else [0] * len(b)
    sums, states = step(kind, x, before[:, -1], before[:, 0], W, U, b[:, 0], second_b)
    agrees(key, "1. The", rows, np.transpose(sums))
    agrees(key, "New state", units, np.transpose(states))
    *w, bias = printed(sheet, "Output weights", ["given"])[0]
    agrees(key, "Output weights", ["answer"], sigmoid(dot(w, states[-1]) + bias))


def head_by_loops(Q, K, V, causal):
    A = []
    for t, q in enumerate(Q):
        powers = [math.exp(dot(q, k) / math.sqrt(len(q))) for k in (K[: t + 1] if causal else K)]
        A.append([each / sum(powers) for each in powers] + [0] * (len(K) - len(powers)))
    return A, [[dot(row, column) for column in zip(*V, strict=True)] for row in A]


def head_by_torch(Q, K, V, causal):
    from torch.nn.functional import scaled_dot_product_attention as attend

    return [  # reading the rows of an identity matrix gives the attention itself
        attend(tensor([Q]), tensor([K]), tensor([values]), is_causal=causal)[0].numpy()
        for values in (np.eye(3), V)
    ]


def check_attention(sheet, key, head):
    X, causal, vectors = printed(sheet, "Tokens x", TOKENS), "causal mask" in sheet, []
    for given, asked in (("Query", "Queries q"), ("Key", "Keys k"), ("Value", "Values v")):
        W = printed(sheet, f"{given} weights", [asked[-1] + i for i in "₁₂"])
        vectors.append([[dot(row, x) for row in W] for x in X])
        agrees(key, asked, TOKENS, vectors[-1])
    matches = np.array([[dot(q, k) for k in vectors[1]] for q in vectors[0]])
    S = np.where(np.tri(3, dtype=bool) | (not causal), matches / math.sqrt(2), -999)
    A, R = head(*vectors, causal)
    agrees(key, "Matches", TOKENS, matches)
    agrees(key, "Scores S", TOKENS, S)
    agrees(key, "exp(S)", TOKENS, np.c_[np.exp(S), np.exp(S).sum(axis=1)])
    agrees(key, "Attention A", TOKENS, A)
    agrees(key, "Reading r", TOKENS, R)


@pytest.mark.parametrize(
    ("exercise", "check", "loops"),
    [
        (
            ConvolutionExercise(Convolution(filters=1, padding=1), Pooling()),
            check_convolution,
            maps_by_loops,
        ),
        (RECURRENTS[2], check_recurrent, step_by_loops),
        (HEADS[1], check_attention, head_by_loops),
    ],
)
def test_a_key_agrees_with_plain_loops(exercise, check, loops):
    check(*sheet_and_key(exercise, 1), loops)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("exercises", "check", "peer"),
    [
        (CONVOLUTIONS[::47], check_convolution, maps_by_torch),
        (RECURRENTS * 3, check_recurrent, step_by_torch),
        (HEADS * 6, check_attention, head_by_torch),
    ],
)
def test_keys_agree_with_pytorch(exercises, check, peer):
    pytest.importorskip("torch")
    for number, exercise in enumerate(exercises, 999_000):
        check(*sheet_and_key(exercise, number), peer)


@pytest.mark.slow
def test_no_variant_is_degenerate():
    for number, exercise in enumerate(CONVOLUTIONS[::7]):
        maps, pooling = exercise.variant(number), exercise.pooling
        assert maps.a.min() < 0 < maps.a.max() and maps.P.all()
        size, _ = pooling.window(maps.Z.shape)
        for y, x in np.ndindex(maps.P.shape) if pooling.mode == "max" else ():
            window = maps.Z[y * pooling.stride :, x * pooling.stride :][:size, :size]
            assert (window.round(3) == window.max().round(3)).sum() == 1
    for exercise, number in product(RECURRENTS, range(50)):
        step = exercise.variant(number)
        assert 0.04 < np.abs(step.gates).min() < np.abs(step.gates).max() < 0.99
        assert np.abs(step.Uh).min() > 0.04
    for exercise, number in product(HEADS, range(50)):
        for t, row in enumerate(exercise.variant(number).A):
            if len(seen := row[: t + 1] if exercise.causal else row) > 1:
                assert seen.min() >= 0.04 and seen.max() <= 0.85 and np.ptp(seen) >= 0.15


@pytest.mark.parametrize("exercise", [CONVOLUTIONS[0], RECURRENTS[0], HEADS[0]])
def test_variants_differ_and_repeat(exercise):
    first, *others, again = (exercise.handout(Variant(n), True).blocks[1:] for n in (1, 2, 3, 1))
    assert first == again and first not in others


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "words"),
    [
        ("penguins", "4 inputs → 2 units (ReLU) → 3 units"),
        ("mnist", "1 filter 3×3 · ReLU · pad 1 → pooling: max 2×2 · stride 2"),
        ("names", "LSTM of 2 units"),
        ("reverse-digits", "no mask"),
        ("first-names", "causal"),
    ],
)
def test_the_kind_and_its_settings_follow_the_network(sample, words):
    work = Work.of_sample(sample)
    assert words in kind_for(work).following(work)[0].summary()
    for kind in EXERCISES:
        assert kind.following(work)[0].handout(Variant(1), is_key=True).blocks


def test_the_dialog_follows_even_a_broken_network_and_says_what_it_changed(student, tmp_path):
    convolution = Convolution(size=7, stride=2, padding=3, activation="tanh")
    graph = Graph.chain(convolution, Pooling(mode="sum", size=4), Flatten(), Dense())
    student.document.edit("Build", student.document.project.with_graph(graph))
    student.window.make_worksheets()
    dialog = student.window.findChild(WorksheetDialog)
    assert dialog.kind.currentText() == "Convolution and pooling"
    assert "3×3 · tanh · stride 2 · pad 1 → pooling: sum 2×2" in dialog.summary.text()
    assert "size is 3, not 7" in dialog.about.text()
    dialog.kind.setCurrentText("One attention head")
    assert "has no attention" in dialog.about.text()
    dialog.count.setValue(1)
    student.will_name(tmp_path / "heads.pdf")
    dialog.save.click()
    assert "key, variant 1: one attention head" in text_of(
        (tmp_path / "heads keys.pdf").read_bytes()
    )
