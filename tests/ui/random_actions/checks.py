"""What must hold after every action, and after saving."""

import numpy as np


def canvas_agrees(board):
    document = board.document
    work, graph, size = document.work, document.project.graph, board.card_size
    assert board.cards.keys() == graph.layers.keys(), "the cards are not the project's layers"
    assert board.wires.keys() == set(graph.wires), "the wires are not the project's"
    for id, (x, y) in work.project.card_positions().items():
        card = board.cards[id]
        assert card.scene() is board
        assert card.name == work.analysis.names[id]
        off = abs(card.x() - x * size.column) + abs(card.y() - y * size.row)
        assert off <= 2, "a card is not where the project has it"
    assert document.layer_id in (None, *graph.layers), "the chosen layer is gone"
    assert (work.checkpoint is None) == (work.plan is None), "weights and network disagree"


def own_work_can_come_back(window):
    made, document = vars(window), window.document
    in_lesson = "lessons" in made and window.lessons.tutor.lesson is not None
    is_visiting = "marking" in made and not window.marking.panel.isHidden()
    holders = in_lesson + window.is_writing + is_visiting
    assert holders <= 1, "a lesson, the editor and marking share the workspace"
    assert holders or not (document.set_aside or document.is_in_lesson), "nothing will restore it"


def same_work(saved, opened):
    assert opened.project == saved.project, "the project has changed"
    assert opened.runs.looks == saved.runs.looks
    np.testing.assert_equal(vars(opened.dataset.split), vars(saved.dataset.split))
    rows = saved.dataset.split.every_row
    np.testing.assert_equal(opened.dataset.answers_of(rows), saved.dataset.answers_of(rows))
    assert (opened.newest is None) == (saved.newest is None)
    if saved.newest:
        assert opened.newest.step == saved.newest.step
        np.testing.assert_equal(opened.newest.weights, saved.newest.weights)
