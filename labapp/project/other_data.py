"""Other data starts another project. This decides what is kept from the old one."""

from dataclasses import replace

from labapp.data.dataset import Source
from labapp.data.kinds import proposed
from labapp.data.series.choice import SeriesChoice
from labapp.data.series.proposal import with_time
from labapp.data.tables.carried import carried_over
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import Table
from labapp.data.text.choice import TextChoice
from labapp.data.text.reading import typed_text
from labapp.data.text.text import Text
from labapp.design.goal import Goal
from labapp.design.problems import last_layer
from labapp.engine.graph import OUTPUT, Graph
from labapp.engine.layers import Dense
from labapp.errors import LabError
from labapp.project.journal import Journal
from labapp.project.work import Work


def is_only_signed(work: Work, start: Work) -> bool:
    """Whether nothing but the name and the seed has changed, and there is no result to keep."""
    return (
        work.project.changed(seed=start.project.seed) == start.project
        and work.dataset.source is start.dataset.source
        and work.journal.changed(student="") == Journal()
        and (work.newest is None or work.newest.is_fresh)
        and not (work.runs.runs or work.runs.sweeps or work.runs.cross_validations)
    )


def with_network_of(new: Work, old: Work) -> Work:
    """The old layers and training settings on the new data, with fresh weights.

    Only the network's end is fitted. Any other mismatch shows as a problem on its card.
    """
    graph = _ending_for(new.task.goal, old.project.graph, old.task.goal)
    data = new.project.data.following(old.project.data, new.dataset.source)
    if graph.has_pretrained:
        data = data.for_pretrained(new.dataset.source)
    elif new.project.graph.has_pretrained:
        data = data.for_scratch(new.dataset.source)
    project = old.project.changed(graph=graph, data=data, seed=new.project.seed)
    return new.edited(project).with_class_weights_after(old).reset()


def as_read(
    source: Source, target: str | None, seed: int, old: Work | None
) -> tuple[Work, list[str]]:
    """Work on a reading of a file. It keeps what it can of `old`, and names what it cannot."""
    new, lost = None, list[str]()
    table, choice = old and old.dataset.source, old and old.keeping_sealed(old.project).data
    if isinstance(source, Table) and isinstance(table, Table) and isinstance(choice, TableChoice):
        try:
            if isinstance(choice, SeriesChoice):
                choice = _forecast_carried_over(choice, source, target)
            else:
                choice, lost = carried_over(table, choice, source, target)
            new = Work.start(source, choice, seed=seed)
        except LabError:
            lost = ["your choices of columns and split"]
    if isinstance(source, Text) and isinstance(choice, TextChoice):
        split = choice.split.changed(held_out_from=None)
        new = Work.start(source, choice.changed(split=split).fitted_to(source), seed=seed)
    if new is None:
        names = [each.name for each in source.columns] if isinstance(source, Table) else []
        new = Work.start(source, proposed(source, target if target in names else None), seed=seed)
    if old is None or type(old.dataset) is not type(new.dataset):
        return new, lost
    return new if old.is_starter else with_network_of(new, old), lost


def _forecast_carried_over(old: SeriesChoice, table: Table, target: str | None) -> SeriesChoice:
    split = old.split.changed(held_out_from=None)
    choice = old.changed(split=split).with_target(table, target or old.target)
    return choice if choice.only else with_time(table, choice, old.time)


def with_text(work: Work, words: str) -> Work:
    """With these words in place of its own text. A text that was added to score on stays."""
    old, choice = work.dataset.source, work.project.data
    assert isinstance(old, Text) and isinstance(choice, TextChoice)
    new, cut = typed_text(old.name, words), choice.split.held_out_from
    split = choice.split.changed(held_out_from=None if cut is None else new.rows)
    new = replace(new, text=new.text + ("" if cut is None else old.text[cut:]))
    edited = work.with_source(new, choice.changed(sample=None, split=split).fitted_to(new))
    return edited.with_template("starter") if work.is_starter else edited


def _ending_for(goal: Goal, graph: Graph, old_goal: Goal) -> Graph:
    old_outputs = old_goal.outputs(graph.output.function)
    if not goal.suits(graph.output.function):
        graph = graph.with_layer(OUTPUT, goal.usual_output)
    if (last := last_layer(graph)) is None:
        return graph
    layer, outputs = graph.layers[last], goal.outputs(graph.output.function)
    if isinstance(layer, Dense) and layer.units == old_outputs != outputs:
        return graph.with_layer(last, layer.changed(units=None))
    return graph
