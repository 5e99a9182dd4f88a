"""Brings another project's layers in, with their weights, and says where a card's weights are from."""

from typing import NamedTuple

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.reuse import learned_marks, meaning_of, prepared_like, scored_on_unseen
from labapp.design.problems import LAST_DENSE, last_layer
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import Flatten, Layer, MeanOverWords
from labapp.errors import LabError
from labapp.project.borrowed import Borrowed
from labapp.project.experiments.recording import data_key
from labapp.project.kept_settings import with_suggested
from labapp.project.project import Project
from labapp.project.templates import TEMPLATES, convolution_settings, usual_class_weights
from labapp.project.work import Work
from labapp.training.settings import TrainingSettings
from labapp.words import counted

FROZEN_RATE = 0.01  # one layer on fixed features can take long steps


class Brought(NamedTuple):
    work: Work
    notes: list[str]  # on all that changed besides the layers


def cards_on_offer(lender: Work) -> list[str]:
    """All before the last Dense, whose units are the other project's own answers."""
    lender.network()  # says why, if it cannot run
    if lender.newest is None or (lender.newest.is_fresh and not lender.project.borrowed):
        raise LabError("That network is not trained, so its weights are only random.")
    if lender.newest.ending == "diverged":
        raise LabError("That network's training diverged, so its weights are of no use.")
    cards = lender.project.graph.leading_to(last_layer(lender.project.graph) or INPUT)[1:-1]
    if not any(lender.analysis.stages[id].parameters for id in cards):
        hint = " For its Pretrained card, use that template." * lender.analysis.is_precomputed
        raise LabError(
            f"That network has trained only its last layer, which cannot be reused.{hint}"
        )
    return cards


def _convolutions(lender: Work) -> list[str]:
    """The cards that put out feature maps, if they learned any. Not an autoencoder's."""
    stages = lender.analysis.stages
    cards = [id for id in cards_on_offer(lender) if stages[id].shape.is_maps]
    has_learned = any(stages[id].parameters for id in cards)
    return cards if has_learned and not lender.task.goal.reconstructs else []


def is_usually_frozen(lender: Work) -> bool:
    """On a few pictures, frozen convolutions do better than more layers that go on learning."""
    return bool(_convolutions(lender))


def usual_cut(lender: Work) -> str:
    """The end of the convolutions, or an autoencoder's code, or else the last card on offer."""
    cards, stages = cards_on_offer(lender), lender.analysis.stages
    if not lender.task.goal.reconstructs:
        return (_convolutions(lender) or cards)[-1]
    return min(
        (id for id in cards if stages[id].parameters), key=lambda id: np.prod(stages[id].shape)
    )


def bring_in(work: Work, lender: Work, name: str, last: str, frozen: bool) -> Brought:
    """The lender's layers up to `last`, and a fresh last layer, in place of the work's network."""
    taken = lender.project.graph.leading_to(last)
    stages = [lender.analysis.stages[id] for id in taken]
    if last not in cards_on_offer(lender) or not any(stage.parameters for stage in stages):
        raise LabError("These layers have no weights. Take more of them.")
    if work.dataset.why_no_rows:
        raise LabError(work.dataset.why_no_rows)
    choice, notes = prepared_like(work.dataset, lender.dataset)
    seen = learned_marks(lender.dataset)
    if earlier := lender.project.borrowed:
        seen = np.sort(np.append(seen, earlier.seen))
    assert lender.newest is not None
    plan = tuple(part for stage in stages for part in stage.parts or [stage])
    borrowed = Borrowed.of(name, lender.dataset, plan, lender.newest.weights, seen)

    project = work.keeping_sealed(work.project.changed(data=choice, borrowed=None))
    dataset = project.dataset_from(work.dataset.source)
    if unmet := borrowed.meaning.unmet_by(meaning_of(dataset)):
        raise LabError(f"These layers need {unmet}, and {dataset.name} is not like that.")
    project, dataset, on_split = _without_leak(project, dataset, lender, seen)
    graph = _network(work, lender, last, frozen)
    project = project.changed(graph=graph, positions={}, borrowed=borrowed)
    training = _settings(Work(project, dataset), lender, frozen)
    project = with_suggested(project, training, "none")
    brought = Work(project, dataset, runs=work.runs).reset()
    if problem := brought.analysis.obstacle:
        raise LabError(f"These layers do not fit this task. {problem.message}")
    for why in brought.borrowed_start.lapsed.values():
        raise LabError(f"These weights do not fit this data: {why}.")
    return Brought(brought, [*notes, *_on_tokens(borrowed, dataset), *on_split])


def _scored(dataset: Dataset) -> int:
    return len(dataset.split.held_out) + len(dataset.split.sealed)


def _without_leak(
    project: Project, dataset: Dataset, lender: Work, seen: np.ndarray
) -> tuple[Project, Dataset, list[str]]:
    """The other project's own split loses no held-out rows, so it is used where it can be."""
    fair = scored_on_unseen(dataset, seen)
    notes: list[str] = []
    if fair is dataset:
        return project, dataset, notes
    theirs, ours = lender.project.data.split, project.data.split
    if data_key(dataset) == data_key(lender.dataset) and not (ours.sealed or theirs.sealed):
        seed = lender.project.seed if theirs.seed is None else theirs.seed
        split = theirs.changed(seed=seed, training_rows=ours.training_rows)
        other = project.changed(data=project.data.changed(split=split))
        resplit = other.dataset_from(dataset.source)
        if _scored(other_fair := scored_on_unseen(resplit, seen)) > _scored(fair):
            project, dataset, fair = other, resplit, other_fair
            notes.append("These layers trained on this very data, so their split is used here too.")
    if len(dataset.split.held_out) and not len(fair.split.held_out):
        raise LabError(
            f"These layers trained on every {dataset.noun} that is held out here, so no score "
            "would be fair."
        )
    if lost := _scored(dataset) - _scored(fair):
        notes.append(
            f"These layers trained on {counted(lost, dataset.noun)} of the {_scored(dataset):,} "
            "that are kept back here. Those are left out of every score."
        )
    return project, fair, notes


def _network(work: Work, lender: Work, last: str, frozen: bool) -> Graph:
    theirs, goal = lender.project.graph, work.task.goal
    layers: dict[str, Layer] = {OUTPUT: goal.usual_output}
    for id in theirs.leading_to(last):
        layer = lender.analysis.stages[id].layer  # with sizes that no longer follow the data
        layers[id] = layer.changed(frozen=frozen) if "frozen" in layer.switches else layer
    wires = [wire for wire in theirs.wires if wire.target in layers and wire.target != OUTPUT]
    graph = Graph(layers=layers, wires=(*wires, Wire(last, OUTPUT)))
    shape, ending = lender.analysis.stages[last].shape, list[Layer]()
    if shape.is_maps or (shape.is_sequence and shape.steps.is_fixed):
        ending = [Flatten()]
    elif shape.is_sequence and not goal.per_word:
        ending = [MeanOverWords()]
    # Large random scores at the start would send gradients back that spoil the trained layers.
    for layer in (*ending, LAST_DENSE.changed(initialisation="tiny")):
        graph = graph.insert(layer, Wire(graph.sources(OUTPUT)[0], OUTPUT))
    return graph


def _settings(work: Work, lender: Work, frozen: bool) -> TrainingSettings:
    dataset = work.dataset
    if lender.analysis.is_precomputed:
        training = TEMPLATES["pretrained"].build(dataset)[1]
    elif dataset.input_shape.is_maps:
        training = convolution_settings(dataset, epochs=5)
    else:
        training = TEMPLATES["starter"].build(dataset)[1]
    if frozen and not lender.analysis.is_precomputed:
        training = training.changed(learning_rate=max(training.learning_rate, FROZEN_RATE))
    return training.changed(class_weights=usual_class_weights(dataset))


def _on_tokens(borrowed: Borrowed, dataset: Dataset) -> list[str]:
    there, here = borrowed.meaning, meaning_of(dataset)
    if there.unknown < 0:
        return []
    noun, new = dataset.input_shape.steps.noun, len(set(here.names) - set(there.names))
    said = f"Weights are matched {noun} by {noun}."
    if new:
        total = dataset.input_shape.vocabulary.words
        said += f" New to these layers: {new:,} of {total:,}, which start as “unknown”."
    return [said]


def drop_weights(project: Project, card: str) -> Project:
    """The cards are unfrozen too, as frozen random weights would never learn."""
    if (borrowed := project.borrowed) is None:
        return project
    kept, graph = borrowed.without(card), project.graph
    for id, layer in project.graph.layers.items():
        if borrowed.on_card(id) and not (kept and kept.on_card(id)) and "frozen" in layer.switches:
            graph = graph.with_layer(id, layer.changed(frozen=False))
    return project.changed(graph=graph, borrowed=kept)


def origin_text(work: Work, card: str) -> tuple[str, bool]:
    """Where a card's starting weights are from, if anywhere, and whether they still apply."""
    borrowed = work.project.borrowed
    if borrowed is None or not (ids := borrowed.on_card(card)):
        return "", False
    lapsed = work.borrowed_start.lapsed
    if why := next((lapsed[id] for id in ids if id in lapsed), None):
        return f"The weights from “{borrowed.name}” no longer apply: {why}.", False
    return f"Starts from the weights of “{borrowed.name}”, trained on {borrowed.data_name}.", True


def lapse_notice(before: Work, after: Work) -> str:
    """What to say if an edit has taken starting weights from a layer that is still there."""
    lapsed = after.borrowed_start.lapsed
    newly = [id for id in lapsed if id not in before.borrowed_start.lapsed]
    if not (newly and after.project.borrowed):
        return ""
    name = after.analysis.names[newly[0]] + (" and the layers after it" if newly[1:] else "")
    return (
        f"The weights from “{after.project.borrowed.name}” no longer apply to {name}: "
        f"{lapsed[newly[0]]}."
    )
