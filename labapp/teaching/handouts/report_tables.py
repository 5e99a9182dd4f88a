"""A report's tables of settings, scores, runs, sweeps and folds."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from statistics import fmean

from labapp.engine.mobilenet_pass import frozen_parameters
from labapp.project.experiments.folds import NETWORK, CrossValidation
from labapp.project.experiments.noise import spread
from labapp.project.experiments.questions import other_question
from labapp.project.experiments.run_table import NOT_LISTED, SHORT_NAME, differences, run_table
from labapp.project.experiments.sweeps import Sweep
from labapp.project.experiments.tokens import any_differ
from labapp.project.naming import spelled_out
from labapp.project.project import Project
from labapp.project.settings import Setting, settings_of
from labapp.project.work import Work
from labapp.tasks import ClassTask
from labapp.tasks.base import Predictions
from labapp.tasks.metrics import ACCURACY, Tally
from labapp.tasks.mistakes import Confusion
from labapp.tasks.regression import MAE, RMSE
from labapp.tasks.several_numbers import one_output
from labapp.teaching.handouts.blocks import Table, Text
from labapp.words import brief

SHORT_VALUE = 24  # letters; a longer one gets a line to itself
MOST_CLASSES = 40


def _is_in_force(setting: Setting, work: Work) -> bool:
    if not setting.suits_task_of(work.project):
        return False
    if setting.name == "task" and not work.task.goal.classes:
        return bool(setting.value == work.task.name)  # a forecast's data says "regression"
    if setting.name == "weight_decay":
        return work.project.training.optimizer == "adamw"
    if setting.name in ("class_weights", "threshold") and not isinstance(work.task, ClassTask):
        return False
    if setting.name == "threshold" and len(work.dataset.classes) != 2:
        return False
    if setting.name == "held_out":
        return work.project.data.split.held_out_from is None
    if setting.name == "log_target" and isinstance(work.task, ClassTask):
        return False
    is_unset = setting.value in (None, "", (), {}) and not setting.control
    return not is_unset and setting.name not in NOT_LISTED


def _text(setting: Setting) -> str:
    if isinstance(setting.value, dict) and setting.value:
        return "; ".join(f"{name}: {value}" for name, value in setting.value.items())
    return setting.text


def _row(setting: Setting) -> list[str]:
    if setting.name == "held_out_from":  # a place in the file, which tells a reader nothing
        return ["Held out", "The data's own test part"]
    return [setting.title, _text(setting)]


def layers_table(work: Work) -> Table:
    analysis, rows, total = work.analysis, [], f"{work.analysis.parameters:,}"
    for stage in (analysis.stages[id] for id in analysis.used):
        own = (each for each in settings_of(work.project, {stage.id: ""}) if each.layer_id)
        # A size that follows the data is given as the number that it came to.
        sized = stage.layer.sized_for(stage.shape[-1])
        used = (each._replace(owner=sized) for each in own if _is_in_force(each, work))
        said = [f"{each.title}: {_text(each)}" for each in used]
        settings = "; ".join(said) or stage.layer.summary()
        name, count = analysis.names[stage.id], f"{stage.parameters:,}"
        if stage.layer.is_precomputed:  # its weights are no part of a checkpoint
            count = f"{frozen_parameters():,} frozen"
            total += f" + {count}"
        rows.append([name, settings, stage.shape.label, count])
        for part in stage.parts:  # in brackets, since the card's own row counts them
            name, count = f"– {analysis.names[part.id]}", f"({part.parameters:,})"
            rows.append([name, part.layer.summary(), part.shape.label, count])
    rows.append(["In all", "", "", total])
    return Table(["Layer", "Settings", "Output shape", "Parameters"], rows)


def settings_tables(work: Work, of_data: bool) -> Iterator[Table]:
    """Every setting of the data, or else every other one that is not a layer's."""
    rows = [
        _row(each)
        for each in settings_of(work.project, {})
        if ("data" in each.path) == of_data and _is_in_force(each, work)
    ]
    if short := [row for row in rows if len(row[1]) <= SHORT_VALUE]:
        half = (len(short) + 1) // 2
        pairs = zip_longest(short[:half], short[half:], fillvalue=["", ""])
        yield Table(["Setting", "Value"] * 2, [left + right for left, right in pairs])
    if long := [row for row in rows if row not in short]:
        yield Table([], long)


def scores_table(results: Mapping[str, Predictions]) -> Table:
    rows = []
    for metric in next(iter(results.values())).task.metrics:
        cells = [
            metric.text(score.value) + (f" ({metric.range_text(score)})" if score.has_range else "")
            for score in (each.estimate(metric) for each in results.values())
        ]
        rows.append([metric.title, *cells])
    return Table(["", *results], rows, "Held-out scores, with their 95% ranges")


def class_tables(ours: Predictions) -> Iterator[Table]:
    classes = ours.task.dataset.classes
    if isinstance(ours.task, ClassTask) and len(classes) <= MOST_CLASSES:
        found = Confusion(ours, len(classes))
        f1 = Tally(found.right, found.called, found.truly).f1  # type: ignore[arg-type]
        rows = [
            [spelled_out(ours.task.dataset, name), *map(ACCURACY.text, shares), f"{size:,}"]
            for name, size, *shares in zip(
                classes, found.truly, found.precision, found.recall, f1, strict=True
            )
        ]
        headings = ["Class", "Precision", "Recall", "F1", f"Held-out {ours.task.answered}s"]
        yield Table(headings, rows, "Scores by class")


def output_tables(ours: Predictions) -> Iterator[Table]:
    """Where the headline is a mean over several targets, or over the steps ahead."""
    if ours.values.ndim != 2 or not 1 < ours.task.goal.numbers <= MOST_CLASSES:
        return
    metrics, rows = dict.fromkeys([*ours.task.metrics, RMSE, MAE]), []
    for place, name in enumerate(ours.task.output_names(ours.task.goal.numbers)):
        part = one_output(ours, place)
        rows.append([name, *(metric.text(metric.value(part)) for metric in metrics)])
    yield Table(["Output", *(metric.title for metric in metrics)], rows, "Scores by output")


def runs_table(work: Work) -> Table:
    table = run_table(work.runs.scored().runs)
    headings, *rows = table.texts()
    # However many settings differ, they share one column, so that the table fits the page.
    start, end = headings.index("95% range") + 1, headings.index("Notes") + 1

    def folded(row: list[str]) -> list[str]:
        *settings, (_, notes) = zip(headings[start:end], row[start:end], strict=True)
        said = [f"{title}: {value}" for title, value in settings if value != "–"]
        return [*row[:start], *row[end:], "; ".join(filter(None, [notes, *said]))]

    cells = [*map(folded, rows)]
    if not any(row[-1] for row in cells):
        return Table([*headings[:start], *headings[end:]], [row[:-1] for row in cells])
    return Table([*headings[:start], *headings[end:], "Differences"], cells)


def _unlike(work: Work, project: Project, data_name: str, besides: str = "") -> str:
    """Says how an experiment's settings differ from those that the report lists."""
    ours = work.project.without_threshold(), work.dataset.name
    said = differences(work, [(project.without_threshold(), data_name), ours], besides)[0]
    return said and f" It used other settings than this report's network ({said})."


def sweep_results(sweep: Sweep, work: Work) -> list[Text | Table]:
    text, rows = sweep.metric.text, []
    others = [metric.title for metric in sweep.other_metrics if len(metric.label) <= SHORT_NAME]
    for place, each in enumerate(sweep.outcomes()):
        figures = ["–"] * 3
        if each.scores:
            figures = [
                text(fmean(each.scores)),
                text(spread(each.scores)),
                brief(fmean(each.losses)),
            ]
        figures[2:2] = map(sweep.other_means(place).__getitem__, others)
        rows.append([each.text, *figures, str(len(each.scores)), str(len(each.failures))])
    score = f"Mean validation {sweep.metric.label}"
    headings = [sweep.variable.title, score, "Standard deviation"]
    headings += [*(f"Mean {name}" for name in [*others, "loss"]), "Scored", "Failed"]
    title = f"{sweep.variable.title} · {sweep.data_name} · {sweep.extent()}"
    caveat = _unlike(work, sweep.project, sweep.data_name, sweep.variable.title)
    return [Table(headings, rows, title), Text(sweep.conclusion() + caveat)]


def _folds_side_by_side(
    work: Work, results: Sequence[CrossValidation], shown: CrossValidation
) -> Table:
    metrics = [m for m in shown.metrics if m == shown.metric or len(m.label) <= SHORT_NAME]
    said = differences(work, [(each.project, each.data_name) for each in results])
    rows = [
        [
            f"{number} (below)" if each is shown else str(number),
            str(len(each.folds)),
            *(each.summary(NETWORK, metric) for metric in metrics),
            settings,
        ]
        for number, (each, settings) in enumerate(zip(results, said, strict=True), 1)
    ]
    headings = ["Network", "Folds", *(metric.title for metric in metrics), "Differences"]
    title = "Every cross-validation: mean ± standard deviation"
    if any_differ(each.folds[-1].tokens for each in results):
        title += ". Their tokens differ, so lower need not be better"
    return Table(headings, rows, title)


def fold_results(result: CrossValidation, is_current: bool, work: Work) -> list[Text | Table]:
    rows = [
        [metric.title, *(result.summary(model, metric) for model in result.models)]
        for metric in result.metrics
    ]
    title = f"{result.data_name} · mean ± standard deviation over {result.extent()}"
    caveat = ""
    if not is_current:
        caveat = _unlike(work, result.project, result.data_name)
        caveat = caveat or " It used other settings or data than this report's network."
    alike = [
        each
        for each in work.runs.cross_validations
        if (each.data_name, each.metric_key) == (result.data_name, result.metric_key)
        and not other_question(each.project.data, result.project.data)
    ]
    return [
        *([_folds_side_by_side(work, alike, result)] if len(alike) > 1 else []),
        Table(["", *result.models], rows, title),
        Text(result.conclusion(result.metric) + caveat),
    ]
