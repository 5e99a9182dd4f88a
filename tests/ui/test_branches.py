import pytest

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import INPUT, Graph
from labapp.engine.layers import Add, BatchNormalisation, Concatenate, Dense, Flatten
from labapp.ui.pages.build import VIEWS


@pytest.mark.slow
def test_every_view_and_page_copes_with_branches_and_batch_normalisation(student):
    layers = (Flatten(), Dense(), BatchNormalisation(), Dense(), Add(), Concatenate(), LAST_DENSE)
    graph = Graph.chain(*layers).connect("dense1", "add1").connect(INPUT, "concatenate1")
    student.document.edit("Branch", student.document.project.changed(graph=graph))
    student.train()
    pane = student.window.build.panes[0]
    for kind in (kind for kind in VIEWS if kind.suits(student.document.work)):
        student.choose_in(pane.menu, kind.heading(student.document.work))
        for id in graph.layers:
            student.document.choose_layer(id)
            student.sees_drawing(pane.view)
    for page in "34":
        student.press(f"Ctrl+{page}")
        student.window.grab()
    assert student.checkpoint.history["held_out_score"][-1] > 0.9
