import io
import math
import re

import numpy as np
import pytest
from pypdf import PdfReader

from labapp.engine.activations import ACTIVATIONS
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense, Dropout, Output
from labapp.errors import LabError
from labapp.project.journal import seed_of
from labapp.project.work import Work
from labapp.teaching.handouts.exercises.dense import DenseExercise
from labapp.teaching.handouts.worksheet import Variant, rounded
from labapp.ui.handouts.pdf import as_pdf
from labapp.ui.handouts.worksheet_dialog import WorksheetDialog

BENDS = {
    "none": lambda a: a,
    "sigmoid": lambda a: 1 / (1 + np.exp(-a)),
    "tanh": np.tanh,
    "relu": lambda a: a * (a.real > 0),
    "leaky-relu": lambda a: np.where(a.real > 0, a, a / 100),
    "gelu": lambda a: a / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (a + 0.044715 * a**3))),
}
OUTPUTS = {"softmax": 3, "sigmoid": 2, "sigmoid-squared": 2, "linear": 0}
TINY = 1e-30  # f(x + TINY i) holds the slope in its imaginary part, with no rounding error


def exercise_of(hidden, function, last="none", bias=True):
    classes = ("cat", "dog", "hen")[: OUTPUTS[function]]
    layers = [Dense(units=2, activation=each, bias=bias) for each in hidden]
    layers.append(Dense(units=3 if function == "softmax" else 1, activation=last))
    return DenseExercise(("height", "age"), classes, tuple(layers), Output(function=function))


def text_of(pdf):
    pages = PdfReader(io.BytesIO(pdf)).pages
    return " ".join(" ".join(page.extract_text() for page in pages).replace("−", "-").split())


def printed(text, title, labels):
    """The numbers that follow each row's label in the table with this title."""
    rest, rows = text[text.index(title) :], []
    for label in labels:
        found = re.search(rf"{label}((?: -?\d+(?:\.\d+)?(?= ))+)", rest)
        rows.append([float(each) for each in found[1].split()])
        rest = rest[found.end() :]
    return np.array(rows)


@pytest.mark.parametrize(
    "exercise",
    [exercise_of([bend], function) for bend in ACTIVATIONS for function in OUTPUTS]
    + [exercise_of(["tanh", "relu"], "linear", "relu", bias=False), exercise_of([], "sigmoid")],
    ids=DenseExercise.summary,
)
@pytest.mark.slow
def test_a_key_agrees_with_the_numbers_printed_on_its_sheet(app, exercise):
    sheet, key = (
        text_of(as_pdf("", [exercise.handout(Variant(7), is_key)])) for is_key in (False, True)
    )
    layers, function = dict(enumerate(exercise.layers, 1)), exercise.output.function
    units = {r: [f"unit {i + 1}" for i in range(each.units)] for r, each in layers.items()}
    outputs = exercise.classes if function == "softmax" else ["output"]
    X = printed(sheet, "Inputs, already", exercise.inputs)[:, 0]
    T = printed(sheet, "True answer", outputs)[:, 0]
    rate = float(re.search(r"η = (\d\.\d+)", sheet)[1])
    weights = {r: printed(sheet, f"Layer {r}: weights", units[r]) for r in layers}

    def forward(weights, nudged=(0, 0)):
        Z, seen = X, {}
        for r, layer in layers.items():
            a = weights[r] @ np.append(Z, [1] * layer.bias)
            a = a + TINY * 1j * (np.arange(len(a)) == nudged[1]) * (r == nudged[0])
            Z = BENDS[layer.activation](a)
            seen[r] = a.real, Z.real
        if function == "softmax":
            Y = np.exp(Z) / np.exp(Z).sum()
            return -(T * np.log(Y)).sum(), Y.real, seen
        Y = Z if function == "linear" else BENDS["sigmoid"](Z)
        entropy = function == "sigmoid"
        loss = -T * np.log(Y) - (1 - T) * np.log(1 - Y) if entropy else (Y - T) ** 2 / 2
        return loss.sum(), Y.real, seen

    def agrees(title, labels, expected):
        assert printed(key, title, labels) == pytest.approx(expected, abs=0.0005 + 1e-9)

    loss, Y, seen = forward(weights)
    agrees("Output Y", outputs, Y[:, None])
    agrees("Loss L", ["(?:entropy|error)"], np.array([[loss.real]]))
    for r, layer in layers.items():
        (a, Z), is_bent = seen[r], layer.activation != "none"
        agrees(f"Layer {r}: forward", units[r], np.c_[a, Z][:, : 1 + (is_bent or r < len(layers))])
        delta = [forward(weights, (r, i))[0].imag / TINY for i in range(len(a))]
        slope = BENDS[layer.activation](a + TINY * 1j).imag / TINY
        agrees(f"Layer {r}: backward", units[r], np.c_[slope, delta][:, 1 - is_bent :])
        gradients = np.zeros_like(weights[r])
        for place in np.ndindex(gradients.shape):
            nudged = weights[r].astype(complex)
            nudged[place] += TINY * 1j
            gradients[place] = forward(weights | {r: nudged})[0].imag / TINY
        agrees(f"Layer {r}: gradients", units[r], gradients)
        agrees(f"Layer {r}: after the update", units[r], weights[r] - rate * gradients)
    assert not re.search(r"\d\.\d{3}", sheet)


def test_variants_differ_repeat_and_have_one_relu_on_and_one_off():
    exercise = exercise_of(["relu"], "softmax")
    variants = [exercise.variant(number) for number in range(1, 31)]
    assert len({each.loss for each in variants}) == 30
    assert exercise.variant(3).loss == variants[2].loss
    for each in variants:
        low, high = sorted(each.value("dense1", "a"))
        assert -4 <= low <= -0.05 and 0.05 <= high <= 4
        assert each.afterwards.loss < each.loss


def test_answers_are_rounded_as_on_paper():
    assert [*map(rounded, (0.0125, -0.0125, -0.0001, 2))] == ["0.013", "−0.013", "0.000", "2.000"]


def test_only_a_small_plain_chain_makes_a_sheet():
    work = Work.of_sample()

    def with_layers(*hidden):
        graph = Graph.chain(*hidden, Dense(units=None, activation="none"))
        return work.edited(work.project.changed(graph=graph))

    assert DenseExercise.of(with_layers(Dense(units=3))).widths[1:] == [3, 3]
    with pytest.raises(LabError, match="weights and biases"):
        DenseExercise.of(with_layers(Dense(units=64)))
    with pytest.raises(LabError, match="without Dropout"):
        DenseExercise.of(with_layers(Dense(units=2), Dropout()))


def test_a_class_list_gives_each_name_a_sheet_and_a_key_apart(student, tmp_path):
    document = student.window.document
    document.write(document.journal.changed(student="Student A"))
    student.window.make_worksheets()
    dialog = student.window.findChild(WorksheetDialog)
    assert "small network instead" in dialog.about.text()
    dialog.names.appendPlainText("\n  <b>Student</b>   B\n")
    student.will_name(tmp_path / "week 5.pdf")
    dialog.save.click()
    sheets, keys = (text_of((tmp_path / f"week 5{end}.pdf").read_bytes()) for end in ("", " keys"))
    for name in ("Student A", "<b>Student</b> B"):
        assert f"Worksheet, variant {seed_of(name)} · {name}" in sheets
        assert f"Answer key, variant {seed_of(name)} · {name}" in keys
    assert "Answer key" not in sheets


def test_keys_can_follow_the_last_sheet(student, tmp_path):
    student.window.make_worksheets()
    dialog = student.window.findChild(WorksheetDialog)
    dialog.count.setValue(2)
    dialog.keys_apart.click()
    student.will_name(tmp_path / "all.pdf")
    dialog.save.click()
    (path,) = tmp_path.iterdir()
    titles = re.findall(r"(\w+), variant (\d):", text_of(path.read_bytes()))
    assert titles == [("Worksheet", "1"), ("Worksheet", "2"), ("key", "1"), ("key", "2")]
