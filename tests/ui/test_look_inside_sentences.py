"""A sentence's displayed numbers, against recurrences written out here."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.reading import as_sentences
from labapp.data.tables.reading import read_table
from labapp.design.problems import LAST_DENSE
from labapp.engine.layers import GRU, LSTM, RNN, Dense, Dropout, Embedding, MeanOverWords, OneHot
from labapp.project.work import Work
from labapp.teaching.distance import long_sentences
from labapp.teaching.trace import MOST_WORDS
from tests.ui.student import assert_painted
from tests.ui.test_look_inside import Reader, close, redesign, sigmoid

CELLS = [kind(units=3, bidirectional=both) for kind in (RNN, GRU, LSTM) for both in (False, True)]
each_cell = pytest.mark.parametrize(
    "cell",
    [pytest.param(cell, marks=[pytest.mark.slow] * (cell.kind == "gru")) for cell in CELLS],
    ids=lambda cell: f"{cell.kind}-{cell.directions}",
)


@cache
def names():
    return Work.of_sample("names")


@pytest.fixture
def reviews(tmp_path):
    path = tmp_path / "reviews.csv"
    rows = [
        f"I thought that film number {n} was {word},{word}"
        for n in range(20)
        for word in ("good", "bad")
    ]
    path.write_text("\n".join(["text,label", *rows]))
    source = as_sentences(read_table(path), "text", "label")
    return Work.start(source, SentenceChoice.proposed(source))


def reading(student, *layers, work=None, text="Then Anna met Omar"):
    redesign(student, *layers, LAST_DENSE, work=work or names())
    random, work = np.random.default_rng(0), student.document.work
    weights = {
        id: {name: random.normal(0, 0.5, each.shape) for name, each in arrays.items()}
        for id, arrays in work.checkpoint.weights.items()
    }
    student.document.replace("", work.set_by_hand(weights))
    reader = Reader(student)
    student.type(reader.page.example.editor.line, text, enter=False)
    example = student.document.example
    if work.dataset.per_word:
        student.document.choose_example(replace(example, tags=(0,) * len(example.raw)))
    else:
        student.choose(reader.page.example.true_class, work.dataset.classes[0])
    return reader


def click(reader, *target):
    picture = reader.page.diagram.picture
    picture.grab()
    reader.student.click(picture, picture.targets[target][0].center().toPoint())


def states(cell, weights, X, way, nudge=None):
    """h at each word. `nudge` is a word, a unit, and how much to add to its state."""
    own = {name: each[way].astype(float) for name, each in weights.items()}
    h, c, found = np.zeros(3), np.zeros(3), np.zeros((len(X), 3))
    for t in range(len(X))[:: -1 if way else 1]:
        word = (own["W"] @ X[t] + own["b"]).reshape(-1, 3)
        state = (own["U"] @ h + own.get("b_U", 0)).reshape(-1, 3)
        if cell.kind == "rnn":
            h = np.tanh(word + state)[0]
        elif cell.kind == "gru":
            r, z = sigmoid(word + state)[:2]
            h = (1 - z) * np.tanh(word[2] + r * state[2]) + z * h
        else:
            i, f, o = sigmoid(word + state)[:3]
            c = f * c + i * np.tanh(word + state)[3]
            h = o * np.tanh(c)
        if nudge and nudge[0] == t:
            h = h + nudge[2] * np.eye(3)[nudge[1]]
        found[t] = h
    return found


def vectors(dataset, table, inputs):
    return table[inputs[:, 0]].astype(float) + table[len(dataset.encoder.vocabulary) + inputs[:, 1]]


def word_losses(dense, H, tags):
    scores = np.exp(H @ dense["W"].T + dense["b"])
    return -np.log(scores[np.arange(len(H)), tags] / scores.sum(axis=1))


@each_cell
@pytest.mark.slow
def test_next_goes_word_by_word_forward_and_back_with_the_right_numbers(student, cell):
    reader = reading(student, Embedding(size=4), cell)
    click(reader, "tag", 1)
    click(reader, "tag", 3)
    weights, example = student.checkpoint.weights, student.document.example
    assert example.tags == (0, 1, 0, 1)
    X = vectors(student.document.work.dataset, weights["embedding1"]["W"], example.inputs[0])
    own, ways = weights[f"{cell.kind}1"], range(cell.directions)

    def loss(way=None, nudge=None):
        H = np.hstack([states(cell, own, X, w, nudge if w == way else None) for w in ways])
        return word_losses(weights["dense1"], H, example.tags).mean()

    stepper, visits, route = reader.page.stepper, [], []
    while reader.page.bar.next.isEnabled():
        route.append((stepper.index, stepper.trace.word))
        student.click(reader.page.bar.next)
        step, t, columns = (
            stepper.step,
            stepper.trace.word,
            reader.page.working.grid.numbers.grid.columns,
        )
        if step.sweep and step.label[0] == "h":
            h = states(cell, own, X, step.direction)[t]
            assert close(reader.results()[-1], h[stepper.focus.unit % 3])
            visits.append((step.direction, t))
        elif step.sweep and "∂L/∂h" in columns:
            slopes = [
                (loss(step.direction, (t, n, 1e-6)) - loss(step.direction, (t, n, -1e-6))) / 2e-6
                for n in range(3)
            ]
            above, onward, total = reader.grid().T[:3]
            assert close(total, slopes) and np.allclose(above + onward, total, atol=2e-4)
            visits.append((step.direction, t))
        elif step.kind == "loss":
            assert close(reader.results()[-1], loss())
    there = [(way, t) for way in ways for t in range(4)[:: -1 if way else 1]]
    assert visits == there + [(way, 3 - t) for way, t in there]
    for place in reversed(route):
        student.click(reader.page.bar.back)
        assert (stepper.index, stepper.trace.word) == place


def walk(reader):
    """Through every step, with every gate, retyping each line on a calculator."""
    page, lines = reader.page, 0
    while True:
        assert_painted(page.diagram.picture)
        for gate in [each for each in page.diagram.picture.targets if each[0] == "part"] or [None]:
            if gate:
                page.diagram.picture.targets[gate][2](0, 0)
            for worked_out, shown in reader.retyped_on_a_calculator():
                assert worked_out == pytest.approx(shown, rel=3e-3, abs=5e-4), (
                    page.working.title.text()
                )
                lines += 1
        if not page.bar.next.isEnabled():
            return lines
        page.bar.next.click()


@each_cell
def test_every_line_adds_up(student, cell):
    assert walk(reading(student, Embedding(size=9), cell, text="Then Anna left")) > 30


@pytest.mark.parametrize(
    "layers",
    [
        [OneHot(), RNN(units=3)],
        [OneHot(), Dense(units=3, activation="tanh")],
        [
            Embedding(size=3),
            Dropout(),
            RNN(units=2, bidirectional=True),
            GRU(units=2),
            Dense(units=3),
        ],
    ],
)
@pytest.mark.slow
def test_and_for_other_taggers(student, layers):
    assert walk(reading(student, *layers, text="Then Anna left")) > 12


@pytest.mark.parametrize(
    "layers",
    [
        [Embedding(size=3), GRU(units=2, bidirectional=True, gives="last")],
        [Embedding(size=3), RNN(units=2), MeanOverWords()],
        [OneHot(), MeanOverWords()],
    ],
)
@pytest.mark.slow
def test_and_for_classifiers(student, reviews, layers):
    assert walk(reading(student, *layers, work=reviews, text="that was good")) > 8


@each_cell
@pytest.mark.slow
def test_each_kind_of_weight_adds_up_checks_and_can_be_typed(student, cell):
    reader = reading(student, OneHot(), cell).go("∂W⁽¹⁾")
    page, id, seen = reader.page, f"{cell.kind}1", set()
    click(reader, id, cell.directions - 1, 2)
    if cell.kind != "rnn":
        click(reader, "part", 2)
    grid = page.working.grid
    for column in (0, *range(grid.model().columnCount())[-3:]):
        grid.scrollTo(index := grid.model().index(1, column))
        student.click(grid.viewport(), grid.visualRect(index).center())
        ((worked_out, shown),) = reader.retyped_on_a_calculator()
        assert (
            worked_out == pytest.approx(shown, rel=3e-3, abs=1e-4)
            and shown == reader.grid()[1, column] != 0
        )
        student.click(page.detail.check)
        assert "They agree" in page.detail.checked.text()
        student.type(page.detail.value, "0.625")
        typed = student.checkpoint.weights[id]
        seen |= {name for name, each in typed.items() if (each[-1] == 0.625).any()}
    assert seen == set(student.checkpoint.weights[id])


def test_applying_lowers_the_loss_and_spares_a_frozen_layer(student):
    reader = reading(student, Embedding(size=4), LSTM(units=3)).go("x⟨t⟩")
    student.click(reader.page.detail.frozen)
    before, loss = student.checkpoint.weights, reader.go("Loss").results()[-1]
    student.click(reader.go("Update").page.working.applying.apply)
    after = student.checkpoint.weights
    assert (after["embedding1"]["W"] == before["embedding1"]["W"]).all()
    assert (after["lstm1"]["U"] != before["lstm1"]["U"]).any()
    assert reader.go("Loss").results()[-1] < loss


def test_a_held_out_sentence_changes_no_weight_even_with_other_tags(student):
    reader = reading(student, OneHot(), RNN(units=3)).go("Update")
    dataset, before, applying = (
        student.document.work.dataset,
        student.checkpoint,
        reader.page.working.applying,
    )
    student.document.choose_row(int(dataset.split.held_out[0]))
    click(reader, "tag", reader.page.stepper.trace.word)
    reader.page.stepper.apply_update()
    assert student.document.example.row is None
    assert student.checkpoint is before and not applying.apply.isVisible()
    student.click(applying.other_row)
    assert student.document.example.row in dataset.split.train and applying.apply.isVisible()


@pytest.mark.parametrize(
    "text", ["", "Zzyx", "Привет 世界 <b> $\\frac{", "Anna ran . " * 1667], ids=range(4)
)
@pytest.mark.slow
def test_any_text_can_be_stepped_through_and_never_reaches_latex(student, text):
    reader = reading(student, Embedding(size=4), GRU(units=3, bidirectional=True))
    page, example = reader.page, student.document.work.dataset.typed_example(text)
    student.document.choose_example(replace(example, tags=(0,) * len(example.raw)))
    assert ("no words" in page.working.title.text()) == (not text)
    assert len(reader.grid()) == min(len(example.raw), MOST_WORDS)
    assert ("first 100 only" in page.working.words.text()) == (len(text) > 1000)
    for chip in list(page.bar.chips):
        chip.click()
        assert_painted(page.diagram.picture)
        pieces = [
            piece.text
            for line in page.working.equations.lines
            for piece in line
            if piece.style == "latex"
        ]
        latex = "".join([*pieces, *page.working.formulas.formulas, *page.detail.symbol.formulas])
        assert latex.isascii() and "Zzyx" not in latex and "Anna" not in latex
        assert np.isfinite(reader.results()).all()


def test_the_gradient_by_distance_is_measured_and_kinds_are_kept_side_by_side(student):
    view = reading(student, Embedding(size=4), LSTM(units=3)).page.pane.view
    student.qtbot.waitUntil(lambda: "LSTM" in view.curves and not view.is_working)
    reading(student, Embedding(size=4), cell := RNN(units=3))
    student.qtbot.waitUntil(lambda: not view.is_working)
    assert {"LSTM, epoch 0", "RNN, epoch 0"} <= {text for text, _ in view.plot.key}

    dataset, weights, d = student.document.work.dataset, student.checkpoint.weights, 3
    sizes = []
    for inputs, tag in zip(*long_sentences(dataset, 24), strict=True):
        X = vectors(dataset, weights["embedding1"]["W"], inputs)
        nudged = [
            states(cell, weights["rnn1"], X, 0, (len(X) - 1 - d, n, by))[-1]
            for by in (1e-5, -1e-5)
            for n in range(3)
        ]
        up, down = word_losses(weights["dense1"], np.array(nudged), tag).reshape(2, 3)
        sizes.append(np.linalg.norm(up - down) / 2e-5)
    assert view.curves["RNN"].sizes[d] == pytest.approx(np.mean(sizes), rel=1e-4)


def test_the_page_keeps_its_place_in_training_and_follows_other_data(student):
    reader = reading(student, Embedding(size=4), GRU(units=3)).go("h⟨t⟩")
    click(reader, "word", 2)
    before = reader.results()
    student.start_training()
    student.qtbot.waitUntil(lambda: reader.results() != before)
    assert reader.page.working.title.text().startswith("⟨3⟩ met · GRU")
    for work in (Work.of_sample("shapes"), names(), Work.of_sample()):
        student.document.open(work, None)
        assert_painted(reader.go("Loss").page.diagram.picture)
        assert reader.results()[-1] > 0
