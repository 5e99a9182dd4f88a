"""A student who only drops cards and presses their fixes ends with a transformer."""

from itertools import permutations
from random import Random

import pytest

from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.engine.graph import OUTPUT, Graph, Wire
from labapp.engine.layers import (
    Add,
    Dense,
    Embedding,
    LayerNormalisation,
    Positions,
    SelfAttention,
    TransformerBlock,
)
from labapp.engine.shapes import Shape, Steps
from labapp.project import editing
from labapp.project.layout import tidy
from labapp.project.work import Work

SHAPE = Shape.words(16, 67, steps=Steps("character", "window", 16))
WRITING = Goal(SHAPE, 66, per_word=True, functions=("softmax",), predicts_next=True)
TAGGING, LABELLING = Goal(SHAPE, 5, per_word=True), Goal(SHAPE, 5)
SCORES = Dense(units=None, activation="none")
BLOCK = ["layernorm", "attention", "add", "layernorm", "dense", "dense", "add"]


@pytest.fixture(scope="module")
def empty():
    return editing.clear(Work.of_sample().project)


def mended(project, goal):
    for _ in range(40):
        if not (problems := analyse(project.graph, goal).problems):
            return project
        project = editing.mend(project, problems[0])
    raise AssertionError(f"The fixes go round in a circle: {problems[0].message}")


def built(project, layers, goal=WRITING, mends_each=False):
    for place, layer in enumerate(layers):
        if sources := project.graph.sources(OUTPUT):
            project, _ = editing.insert(project, layer, Wire(sources[0], OUTPUT))
        else:
            project, _ = editing.place(project, layer, (place, 1))
        project = mended(project, goal) if mends_each else project
    return analyse(mended(project, goal).graph, goal).plan()


def kinds(plan):
    return [stage.layer.kind for stage in plan[1:-1]]


@pytest.mark.parametrize("card", [SelfAttention(), TransformerBlock()])
def test_one_attention_card_leads_to_a_whole_block(empty, card):
    plan = built(empty, [card])
    assert kinds(plan) == ["embedding", "positions", *BLOCK, "dense"]
    skips = [set(stage.sources) for stage in plan if stage.layer.kind == "add"]
    assert skips == [{plan[2].id, plan[4].id}, {plan[5].id, plan[8].id}]
    assert plan[4].layer.causal


def test_a_block_laid_out_by_hand_gets_its_skip_wires_and_its_width(empty):
    norm = LayerNormalisation()
    cards = [Embedding(), Positions(), norm, SelfAttention(), Add(), norm, Dense(), Add(), Dense()]
    plan = built(empty, cards)
    assert kinds(plan) == ["embedding", "positions", *BLOCK, "dense"]
    assert [stage.shape[-1] for stage in plan[6:-1]] == [32, 128, 32, 32, 66]


@pytest.mark.slow
@pytest.mark.parametrize("mends_each", [False, True])
@pytest.mark.parametrize("card", [SelfAttention(), TransformerBlock()])
def test_any_order_of_dropping_ends_with_a_transformer(empty, card, mends_each):
    for cards in permutations([Embedding(), Positions(), card, LayerNormalisation(), Dense()]):
        plan = built(empty, cards, mends_each=mends_each)
        found = kinds(plan)
        assert found.index("positions") < found.index("attention") < found.index("add"), cards
        assert found.count("add") == 2 and "layernorm" in found, cards
        assert min(stage.shape[-1] for stage in plan[1:]) >= 32, cards


@pytest.mark.parametrize(("goal", "ending"), [(TAGGING, []), (LABELLING, ["mean"])])
def test_other_tasks_are_not_asked_for_a_mask_or_a_whole_block(empty, goal, ending):
    plan = built(empty, [SelfAttention()], goal)
    assert kinds(plan) == ["embedding", "positions", "attention", *ending, "dense"]
    assert not plan[3].layer.causal


def test_a_line_of_cards_does_not_break_inside_a_skip_connection():
    block = TransformerBlock(causal=True)
    graph = Graph.chain(Embedding(), Positions(), block, block, LayerNormalisation(), SCORES)
    places = tidy(graph.unpack("block1", block.parts([Shape.vectors(16, 32)])))
    assert places["block1_norm1"][1] == places["block1_skip1"][1]
    assert places["block1_norm2"][1] == places["block1_skip2"][1]


@pytest.mark.slow
@pytest.mark.parametrize("goal", [WRITING, TAGGING, LABELLING])
def test_the_fixes_end_for_any_heap_of_these_cards(empty, goal):
    cards = [Embedding(), Positions(), SelfAttention(), TransformerBlock(), LayerNormalisation()]
    cards += [Dense(), Dense(), Add(), Add()]
    random = Random(0)
    for _ in range(80):
        heap = random.choices(cards, k=random.randint(1, 7))
        assert (
            built(empty, heap, goal, mends_each=random.random() < 0.3)[-1].shape[-1] == goal.classes
        )
