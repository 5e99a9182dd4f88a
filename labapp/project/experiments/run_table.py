"""Runs side by side as plain data: their scores, and the settings in which they differ."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

from labapp.design.analysis import analyse
from labapp.engine.graph import OUTPUT
from labapp.engine.layers import Layer
from labapp.files import csv_text
from labapp.project.experiments.runs import Run
from labapp.project.project import Project
from labapp.project.settings import settings_of
from labapp.project.work import Work
from labapp.tasks import METRICS, Metric
from labapp.training.checkpoint import Change
from labapp.words import brief

NOT_LISTED = ("kind", "sample", "by_hand", "sealed_rows")
SETS_THE_LOSS = ("class_weights", "log_target", "as_changes")  # besides the Output's settings
SHORT_NAME = 4  # letters; a page has room only for other scores with names such as RMSE and AUC
ENDINGS = {"diverged": "diverged", "stopped-early": "stopped early"}


class Cell(NamedTuple):
    text: str
    number: float | None = None  # for sorting, and for spreadsheets


class Entry(NamedTuple):
    """One setting of one run."""

    title: str
    cell: Cell
    value: object  # runs differ in a setting if they differ in this
    scope: str = ""  # a value is compared only between runs with the same data, or layers


class RunTable(NamedTuple):
    headings: list[str]
    runs: list[Run]
    rows: list[list[Cell]]  # one for each run, with a cell for each heading

    def texts(self) -> list[list[str]]:
        return [self.headings, *([cell.text for cell in row] for row in self.rows)]


NOTHING = Cell("–")
_SETTINGS: WeakKeyDictionary[Run, dict[str, Entry]] = WeakKeyDictionary()


def run_table(runs: Sequence[Run], reference: Run | None = None, scrolls: bool = False) -> RunTable:
    """Runs that cannot be compared with `reference`, by default the last, have a note to say so."""
    if not runs:
        return RunTable([], [], [])
    reference, name = reference or runs[-1], score_name(runs)
    differing, others = _titles(map(_settings, runs), only_differing=True), _other_metrics(runs)
    others = [metric for metric in others if scrolls or len(metric.label) <= SHORT_NAME]
    has_loss = scrolls or not others  # on a page, the other scores take its room
    runs = sorted(runs, key=lambda run: run.facts.number)
    rows = []
    for run in runs:
        facts, score = run.facts, run.score
        ends = " to ".join(_score(run, end).text for end in (score.low, score.high))
        loss = facts.held_out_loss
        rows.append(
            [
                Cell(run.title, facts.number),
                _score(run, score.value),
                Cell(ends, score.low) if score.has_range else NOTHING,
                *_cells(run, differing),
                Cell(notes(run, reference)),
                *(_cell(metric, _held_out(run, metric)) for metric in others),
                _score(run, facts.train_score),
                *[NOTHING if loss is None else Cell(brief(loss), loss)] * has_loss,
                Cell(brief(facts.epochs), facts.epochs),
            ]
        )
    headings = ["Run", f"Held-out {name}", "95% range", *differing.values(), "Notes"]
    headings += [metric.title for metric in others]  # after the settings, which matter more
    headings += [f"Training {name}", *["Held-out loss"] * has_loss, "Epochs run"]
    return RunTable(headings, runs, rows)


def runs_csv(runs: Sequence[Run]) -> str:
    """With every setting, and the scores unrounded."""
    titles, others = _titles(map(_settings, runs), only_differing=False), _other_metrics(runs)
    more = [f"Held-out {metric.label}" for metric in others]
    scores = ["Held-out score", "95% low", "95% high", "Held-out loss", "Training score"]
    rows: list[Sequence[object]] = [
        ["Run", "Score", *scores, "Epochs run", "Parameters", "Notes", *more, *titles.values()]
    ]
    for run in sorted(runs, key=lambda run: run.facts.number):
        facts, settings = run.facts, (cell.text for cell in _cells(run, titles))
        results = [*facts.held_out_score, facts.held_out_loss, facts.train_score, facts.epochs]
        about = [facts.parameters, notes(run, runs[-1]), *(_held_out(run, m) for m in others)]
        rows.append([run.title, facts.metric.label, *results, *about, *settings])
    return csv_text(rows)


def differences(
    work: Work, experiments: Sequence[tuple[Project, str]], besides: str = ""
) -> list[str]:
    """For each project and its data's name: the settings that are not the same in all of them."""
    listings = []
    for project, data_name in experiments:
        analysis = analyse(project.graph, work.task.goal)
        names = {id: analysis.names[id] for id in analysis.used}
        start = _start(project, project.borrowed.name if project.borrowed else "")
        listings.append(start | dict(_list_settings(project, data_name, names)))
    keys = [
        key for key, title in _titles(listings, only_differing=True).items() if title != besides
    ]
    return [
        "; ".join(f"{own[key].title}: {own[key].cell.text}" for key in keys if key in own)
        for own in listings
    ]


def has_other_loss(ours: Project, theirs: Project) -> bool:
    """Whether their losses measure different things, so that the lower need not be the better."""

    def basis(project: Project) -> list[object]:
        settings = settings_of(project, {OUTPUT: ""})
        return [each.value for each in settings if each.layer_id or each.name in SETS_THE_LOSS]

    return basis(ours) != basis(theirs)


def score_name(runs: Sequence[Run]) -> str:
    names = {run.facts.metric.label for run in runs}
    return names.pop() if len(names) == 1 else "score"


def notes(run: Run, reference: Run) -> str:
    facts, obstacle = run.facts, run.why_not_comparable(reference)
    said = [f"not comparable: {obstacle}"] if obstacle else []
    if facts.ending:
        said.append(ENDINGS[facts.ending])
    elif facts.epochs < facts.project.training.epochs:
        said.append("unfinished")
    if facts.edited_at is not None:
        said.append("changed by hand")
    if facts.pinned:
        said.append("pinned")
    return ", ".join(said)


def _other_metrics(runs: Sequence[Run]) -> list[Metric]:
    keys = dict.fromkeys(key for run in runs for key in run.facts.other_scores)
    return [METRICS[key] for key in keys]


def _held_out(run: Run, metric: Metric) -> float | None:
    """One run's other score may be another's headline."""
    facts = run.facts
    return facts.held_out_score[0] if metric == facts.metric else facts.other_scores.get(metric.key)


def _score(run: Run, value: float | None) -> Cell:
    return _cell(run.facts.metric, value)


def _cell(metric: Metric, value: float | None) -> Cell:
    if value is None or not math.isfinite(value):
        return NOTHING
    return Cell(metric.text(value), value)


def _cells(run: Run, titles: dict[str, str]) -> list[Cell]:
    own = _settings(run)
    return [own[key].cell if key in own else NOTHING for key in titles]


def _titles(listings: Iterable[dict[str, Entry]], only_differing: bool) -> dict[str, str]:
    titles, first, differing = {}, dict[tuple[str, str], object](), set()
    for listing in listings:
        for key, setting in listing.items():
            titles[key] = setting.title
            if first.setdefault((key, setting.scope), setting.value) != setting.value:
                differing.add(key)
    return {key: title for key, title in titles.items() if key in differing or not only_differing}


def _settings(run: Run) -> dict[str, Entry]:
    if run not in _SETTINGS:
        facts = run.facts
        listing = _list_settings(facts.project, facts.data_name, facts.layer_names, facts.changes)
        _SETTINGS[run] = _start(facts.project, facts.started_from) | dict(listing)
    return _SETTINGS[run]


def _start(project: Project, started_from: str) -> dict[str, Entry]:
    value = started_from and project.borrowed and (started_from, project.borrowed.key)
    return {"start": Entry("Starts from", Cell(started_from or "scratch"), value)}


def _list_settings(
    project: Project, data_name: str, names: Mapping[str, str], changes: Sequence[Change] = ()
) -> Iterator[tuple[str, Entry]]:
    graph = project.graph
    yield "data", Entry("Data", Cell(data_name), data_name)
    layers = [graph.layers[id] for id in names]
    chain = " → ".join(map(_in_brief, layers[1:-1]))
    places = {id: place for place, id in enumerate(names)}
    wiring = [(graph.layers[id].kind, [places.get(s) for s in graph.sources(id)]) for id in places]
    yield "layers", Entry("Layers", Cell(chain), wiring)
    for setting in settings_of(project, names):
        name, value, text = setting.name, setting.value, setting.text
        if name in NOT_LISTED or not setting.suits_task_of(project):
            continue
        number = value if isinstance(value, int | float) else None
        if setting.owner is project.training and name != "epochs":
            values = [each for each, _ in groupby(getattr(c.settings, name) for c in changes)]
            if len(values) > 1:  # it was changed in mid-run
                value, text = values, " → ".join(setting.owner.text_of(name, v) for v in values)
        scope = data_name if "data" in setting.path else ""
        entry = Entry(
            setting.title, Cell(text, number), value, str(wiring) if setting.layer_id else scope
        )
        yield "/".join([setting.layer_name, *setting.path, name]), entry


def _in_brief(layer: Layer) -> str:
    follows_the_data = layer.sized_for(1) != layer
    has_no_settings = set(layer.controls()) <= {"frozen"}
    size = "" if follows_the_data or has_no_settings else layer.summary().split(" · ")[0]
    return f"{layer.title} {size}".strip()
