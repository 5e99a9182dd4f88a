"""A transformer's displayed numbers, against a block written out here and finite differences."""

from functools import cache

import numpy as np
import pytest

from labapp.data.text.choice import TextChoice
from labapp.data.text.text import Text
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import (
    LSTM,
    Dense,
    Embedding,
    LayerNormalisation,
    MeanOverWords,
    OneHot,
    Positions,
    SelfAttention,
    TransformerBlock,
)
from labapp.project.naming import row_name
from labapp.project.work import Work
from labapp.teaching.explainers import explainer_of
from labapp.teaching.handouts.exercises.dense import DenseExercise
from labapp.teaching.stepper.slope_check import check_slope
from labapp.teaching.stepper.steps import explain, steps_through
from labapp.teaching.trace import trace_of
from labapp.ui.pages.inside.rows import marked_unit, rows_of
from tests.ui.legibility import faults
from tests.ui.test_look_inside import Reader, as_float, close, redesign, retyped
from tests.ui.test_look_inside_sentences import click, reading, reviews, walk  # noqa: F401

BLOCK = TransformerBlock(heads=2, causal=True, widening=2, hidden_activation="tanh")
GPT = (Embedding(size=6), Positions(), BLOCK)
ATTENTION = "block1_attention"


@cache
def rhyme():
    """Its held-out end has a passage that the training part lacks."""
    text = Text("rhyme", "the cat sat on the mat, and the rat ran. " * 20 + "a man had a hat. " * 3)
    return Work.start(text, TextChoice.proposed(text).changed(context=10, by_line=False))


def designed(*layers, work=None):
    work, random = work or rhyme(), np.random.default_rng(0)
    graph = Graph.chain(*layers, LAST_DENSE, output=work.task.goal.usual_output)
    work = work.edited(work.project.with_graph(graph))
    return work.set_by_hand(
        {
            id: {name: random.normal(0, 0.5, each.shape) for name, each in arrays.items()}
            for id, arrays in work.checkpoint.weights.items()
        }
    )


def explained(trace, unit, key=None):
    for step in steps_through(trace):
        here = explainer_of(trace, step.layer_id or trace.weighted[0])
        focus = here.fitted(here.first_focus())._replace(key=key)
        focus = focus._replace(unit=unit % here.value().size)
        focus = step.refocus(focus) if step.refocus else focus
        yield step, here, focus, explain(trace, step, focus)


def written_out(trace, nudged=None, place=None, by=0):
    """The loss of GPT, and its named values. One number of one of them can be nudged."""
    kept, weights = {}, [trace.weights[id] for id in trace.weighted]
    embedding, positions, norm1, own, norm2, widen, narrow, last = weights

    def keep(name, values):
        kept[name] = values.copy()
        if name == nudged:
            kept[name][place] += by
        return kept[name]

    def norm(X, own):
        spread = np.sqrt(X.var(axis=1, keepdims=True) + 1e-5)
        return own["gamma"] * (X - X.mean(axis=1, keepdims=True)) / spread + own["beta"]

    def dense(X, own):
        return X @ own["W"].T + own["b"]

    def softmax(S):
        return np.exp(S) / np.exp(S).sum(axis=-1, keepdims=True)

    H = keep("H", embedding["W"][trace.example.inputs[0, :, 0]] + positions["P"])
    QKV = dense(keep("N", norm(keep("X", H), norm1)), own).reshape(-1, 3, 2, 3)
    q, k, v = (keep(name, QKV[:, n].swapaxes(0, 1)) for n, name in enumerate("qkv"))
    S = keep("S", q @ k.mT / 3**0.5)
    A = keep("A", softmax(np.where(np.tri(len(H)), S, -np.inf)))
    Z = keep("Z", np.hstack(list(keep("r", A @ v))) @ own["W_O"].T + own["b_O"])
    H = keep("skip", H + Z)
    Y = softmax(dense(H + dense(np.tanh(dense(norm(H, norm2), widen)), narrow), last))
    return -np.log(Y[np.arange(len(Y)), trace.example.tags]).mean(), kept


@pytest.mark.parametrize(("t", "s", "unit"), [(4, 2, 4), (9, 9, 0), (0, 3, 2)])
def test_a_blocks_values_and_gradients_are_those_of_the_formulas(t, s, unit):
    work = designed(*GPT)
    trace = trace_of(work, work.dataset.example(0)).at(t)
    shown = {
        (step.layer_id, step.label): [as_float(line[-1].text) for line in each.lines]
        for step, _, _, each in explained(trace, unit, s)
        if step.kind != "update"
    }
    (loss, kept), (head, i) = written_out(trace), divmod(unit, 3)
    assert close(shown["output", "Loss"][-1], loss)

    def slope(name, *place):
        up, down = (written_out(trace, name, place, by)[0] for by in (1e-6, -1e-6))
        return pytest.approx((up - down) / 2e-6, rel=6e-4, abs=1e-8)

    places = {"q": (t, i), "k": (s, i), "v": (s, i), "S": (t, s), "A": (t, s), "r": (t, i)}
    for name, place in places.items():
        assert close(shown[ATTENTION, name][-1], kept[name][head, *place])
        assert shown[ATTENTION, f"∂{name}"][-1] == slope(name, head, t, place[1])
    assert shown[ATTENTION, "Mask"] == ([-np.inf] if s > t else shown[ATTENTION, "S"])
    for name, id, forward, back in (
        ("H", "positions1", "+ P", "∂P"),
        ("N", "block1_norm1", "Norm", "∂N"),
        ("Z", ATTENTION, "Z⁽²⁾", "∂Z⁽²⁾"),
        ("skip", "block1_skip1", "Add", "∂Add"),
    ):
        assert close(shown[id, forward][-1], kept[name][t, unit])
        assert shown[id, back][-1] == slope(name, t, unit)
    assert shown["block1_norm1", "∂X"][-1] == slope("X", t, unit)


@pytest.mark.parametrize(
    "layers",
    [
        (*GPT, LayerNormalisation()),
        (
            Embedding(size=10),
            Positions(encoding="sinusoidal"),
            BLOCK.changed(dropout=0.1, off=(1,)),
        ),
        (OneHot(),),
        (Embedding(size=3), LSTM(units=2)),
    ],
    ids=["gpt", "waves", "bigram", "lstm"],
)
def test_every_line_adds_up_and_every_weights_gradient_is_measured(layers):
    work, lines = designed(*layers), 0
    trace = trace_of(work, work.dataset.example(0)).at(8)
    for step, here, focus, shown in explained(trace, unit=5):
        assert "word" not in shown.title + shown.words and "sentence" not in shown.words
        for worked_out, result in retyped(shown.lines):
            assert worked_out == pytest.approx(result, rel=3e-3, abs=5e-4), shown.title
            lines += 1
        if step.kind == "gradients":
            gradient = here.parameter(focus).value_in(trace.gradients)
            assert any(close(as_float(line[-1].text), gradient) for line in shown.lines)
            assert shown.grid.values[shown.grid.current] == gradient
            assert "They agree" in check_slope(trace, here.parameter(focus))
    assert lines > 8


def test_a_held_out_passage_is_kept_from_training_even_when_typed():
    work = designed(OneHot())
    dataset = work.dataset

    def is_kept(example):
        return trace_of(work, example).is_kept_from_training

    assert is_kept(dataset.example(int(dataset.split.held_out[0])))
    assert not is_kept(dataset.example(int(dataset.split.train[0])))
    assert is_kept(dataset.typed_example("man had", dataset.classes.index("a")))
    assert not is_kept(dataset.typed_example(" m", dataset.classes.index("a")))
    assert is_kept(dataset.typed_example(" ma", dataset.classes.index("n")))


def test_a_held_out_window_is_still_kept_after_a_small_edit():
    work = rhyme().with_data(rhyme().project.data.changed(context=30))
    typed = work.dataset.typed_example("a man had a hat. a man had a rat", 1)
    assert trace_of(work, typed).is_kept_from_training


def test_a_worksheet_falls_back_on_a_small_network_with_four_tokens():
    exercise = DenseExercise.small_for(designed(*GPT))
    assert exercise.widths == [2, 2, 4]
    assert len(exercise.variant(1).Y) == 4


def opened(student, work):
    student.document.open(work, None)
    student.document.choose_row(int(work.dataset.split.train[0]))
    return Reader(student)


def test_a_student_picks_the_layer_position_head_and_key_and_switches_a_head_off(student):
    reader = opened(student, designed(*GPT))
    page, stepper = reader.page, reader.page.stepper
    student.choose(page.bar.layers, "→ Block attention")
    assert student.document.layer_id == "block1"
    for target in (("word", 4), ("part", 1), ("key", 2)):
        click(reader, *target)
    A = written_out(stepper.trace)[1]["A"][1, 4]
    assert close(reader.go("A").results()[-1], A[2]) and close(reader.grid()[:, -1], A)
    student.click(page.detail.off)
    assert student.document.project.graph.layers["block1"].off == (1,)
    assert reader.go("r").results() == [0]

    student.document.choose_example(student.document.work.dataset.typed_example("the c"))
    assert stepper.trace.word == 5 and {step.phase for step in stepper.steps} == {"Forward"}


@pytest.mark.slow
def test_a_training_window_lowers_its_loss_and_a_held_out_one_changes_nothing(student):
    reader = opened(student, designed(*GPT))
    loss, applying = reader.go("Loss").results()[-1], reader.page.working.applying
    student.click(reader.go("Update").page.working.applying.apply)
    assert reader.go("Loss").results()[-1] < loss
    before, split = student.checkpoint, student.document.work.dataset.split
    student.document.choose_row(int(split.held_out[0]))
    reader.go("Update").page.stepper.apply_update()
    assert student.checkpoint is before and not applying.apply.isVisible()
    student.click(applying.other_row)
    assert student.document.example.row in split.train


@pytest.mark.slow
def test_attention_adds_up_in_a_tagger_and_a_classifier(student, reviews):  # noqa: F811
    layers = Embedding(size=4), Positions(), SelfAttention(heads=2)
    assert walk(reading(student, *layers, text="Then Anna left " * 15)) > 30
    layers = Embedding(size=4), TransformerBlock(heads=1), MeanOverWords(), LayerNormalisation()
    assert walk(reading(student, *layers, work=reviews, text="that was good")) > 30


@pytest.mark.slow
def test_layer_norm_adds_up_on_a_table(student):
    redesign(student, Dense(units=4, activation="tanh"), LayerNormalisation(), LAST_DENSE)
    reader = Reader(student)
    for label in ("μ, σ²", "Norm", "∂N", "∂γ", "∂X"):
        worked_out, shown = zip(*reader.go(label).retyped_on_a_calculator(), strict=True)
        assert worked_out == pytest.approx(shown, rel=3e-3, abs=5e-4)


@pytest.mark.slow
@pytest.mark.parametrize("blocks", [2, 5])
def test_the_layer_in_play_can_be_read_however_deep_the_network(student, blocks):
    student.window.resize(1280, 640)
    page = opened(student, designed(*GPT[:2], *[BLOCK] * blocks)).page
    for _, name in page.bar.layers.options[1:-1:5]:
        student.choose(page.bar.layers, name)
        assert list(faults(student.window, [], [])) == []
        id, t = page.stepper.column_of(page.stepper.step.layer_id), page.stepper.trace.word
        assert ("units", id, None, t) in page.diagram.picture.targets


def test_the_layer_below_shows_the_unit_that_the_chosen_weight_multiplies(student):
    reader = opened(student, designed(*GPT))
    stepper = reader.go("∂Wv").page.stepper
    below = next(row for row in rows_of(stepper) if row.id == stepper.trace.plan[3].id)
    for _ in range(3):
        stepper.choose_next_weight(1)
        if stepper.parameter.name == "W":
            assert marked_unit(stepper, below) == stepper.parameter.index[1]
    work = student.document.work
    name = row_name(work.dataset, student.document.example.row)
    assert reader.page.example.title.text().lower().startswith(name)
