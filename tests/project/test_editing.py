import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import Activation, Dense, Dropout
from labapp.errors import LabError
from labapp.project import editing
from labapp.project.layout import tidy
from labapp.project.project import Project
from labapp.project.templates import TABLES, TEMPLATES
from tests.training.runs import penguins, short_run, trained, with_settings


def chain(project):
    return " ".join(project.graph.leading_to(OUTPUT)[1:-1])


def widths(project):
    return [stage.shape[0] for stage in penguins().edited(project).plan[:-1]]


@pytest.fixture
def project():
    return penguins().project


@pytest.mark.parametrize(
    ("selected", "expected"),
    [
        (None, "dense1 dropout1 dense2"),
        (OUTPUT, "dense1 dropout1 dense2"),
        (INPUT, "dropout1 dense1 dense2"),
        ("dense2", "dense1 dense2 dropout1"),
    ],
)
def test_a_layer_goes_after_the_selected_card_and_deleting_it_heals_the_chain(
    project, selected, expected
):
    longer, id = editing.insert_after(project, Dropout(), selected)
    assert chain(longer) == expected
    assert set(editing.delete(longer, [id]).graph.wires) == set(project.graph.wires)


def test_a_dense_dropped_last_takes_over_one_per_class(project):
    assert widths(editing.insert(project, Dense(), Wire("dense2", OUTPUT))[0]) == [4, 8, 8, 3]


def test_building_from_an_empty_canvas_leaves_cards_where_they_were_put(project):
    project, hidden = editing.place(editing.clear(project), Dense(), (1, 0.5))
    project, last = editing.place(project, Dense(), (2, 0))
    before = project.card_positions()
    for wire in (Wire(INPUT, hidden), Wire(hidden, last), Wire(last, OUTPUT)):
        project = editing.connect(project, wire)
    assert (widths(project), project.card_positions()) == ([4, 8, 3], before)


def test_a_card_moves_into_another_wire(project):
    project, id = editing.insert(project, Dropout(), Wire(INPUT, "dense1"))
    assert chain(editing.splice(project, id, Wire("dense1", "dense2"))) == "dense1 dropout1 dense2"


def test_the_ends_cannot_be_deleted_or_copied(project):
    assert editing.delete(project, project.graph.layers).graph.wires == (Wire(INPUT, OUTPUT),)
    assert editing.copy(project, [INPUT, OUTPUT]) is None


def test_pasted_cards_keep_their_settings_and_the_wires_among_them(project):
    pasted, ids = editing.paste(project, editing.copy(project, project.graph.layers))
    assert [pasted.graph.layers[id] for id in ids] == [Dense(), LAST_DENSE]
    assert set(pasted.graph.wires) - set(project.graph.wires) == {Wire(*ids)}
    assert len(set(pasted.card_positions().values())) == 6


@pytest.mark.parametrize("layers", [0, 3, 8, 48])
def test_tidy_gives_each_card_a_place_of_its_own(layers):
    graph, _ = Graph.chain(*[Dense()] * layers).add(Dropout())
    assert len(set(tidy(graph).values())) == layers + 3


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_any_edits_leave_a_project_that_can_be_drawn_and_saved(data):
    def any_of(values):
        return data.draw(st.sampled_from(list(values)))

    project = penguins().project
    for _ in range(10):
        graph, layer = project.graph, any_of([Dense(), Dropout(), Activation()])
        id, other = any_of(graph.layers), any_of(graph.layers)
        wire = any_of(graph.wires) if graph.wires else None
        match any_of(["place", "after", "insert", "splice", "connect", "delete", "cut", "paste"]):
            case "place":
                project, _ = editing.place(project, layer, (1.5, 2))
            case "after":
                project, _ = editing.insert_after(project, layer, any_of([id, None]))
            case "insert" if wire:
                project, _ = editing.insert(project, layer, wire)
            case "splice" if wire and id not in (INPUT, OUTPUT, *wire):
                project = editing.splice(project, id, wire)
            case "connect":
                try:
                    project = editing.connect(project, Wire(id, other))
                except LabError as error:
                    assert "loop" in str(error) or "other way" in str(error)
            case "delete":
                project = editing.delete(project, [id, other])
            case "cut" if wire:
                project = editing.delete(project, [], [wire])
            case "paste" if clipping := editing.copy(project, [id, other]):
                project, _ = editing.paste(project, clipping)
        assert project.card_positions().keys() == project.graph.layers.keys()
    assert Project.model_validate_json(project.model_dump_json()) == project


def test_only_edits_that_change_the_network_or_its_data_end_the_run():
    work = trained(short_run())
    project = work.project
    assert with_settings(work, learning_rate=1).checkpoint is work.checkpoint
    assert work.edited(editing.place(project, Dense(), (1, 1))[0]).checkpoint is work.checkpoint
    for edited in (
        editing.delete(project, ["dropout1"]),
        project.changed(seed=1),
        project.changed(data=project.data.changed(scaling="none")),
    ):
        assert work.edited(edited).checkpoint.step == 0
    assert work.edited(editing.clear(project)).checkpoint is None


@pytest.mark.parametrize(("target", "least"), [("species", 0.95), ("body_mass_g", 0.6)])
@pytest.mark.parametrize(
    "template", [name for name, each in TEMPLATES.items() if TABLES in each.designs]
)
def test_every_template_learns_classes_and_numbers(template, target, least):
    work = penguins()
    work = work.with_data(work.project.data.with_target(work.dataset.table, target))
    assert work.analysis.problems == []
    assert trained(work.with_template(template)).checkpoint.history["held_out_score"][-1] > least
