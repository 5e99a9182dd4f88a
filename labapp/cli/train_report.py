"""What `labapp train` prints at the end, in words or as JSON."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from labapp.project.experiments.folds import NETWORK, CrossValidation
from labapp.project.work import Work
from labapp.tasks import Metric
from labapp.tasks.base import Predictions
from labapp.tasks.scoring import baselines, evaluate
from labapp.teaching.score_words import leakage_text, threshold_text
from labapp.words import counted

MOST_NAMED_IN_LINE = 4


def _scores(work: Work) -> dict[str, Predictions]:
    rows = work.dataset.split.held_out
    if not len(rows):
        return {}
    return {NETWORK: evaluate(work.network(), work.task, rows), **baselines(work.task, rows)}


def as_json(work: Work, epochs: int, seconds: float) -> dict[str, Any]:
    def measured(result: Predictions, **more: float) -> dict[str, Any]:
        values = more | {metric.key: metric.value(result) for metric in work.task.metrics}
        finite = {key: value if math.isfinite(value) else None for key, value in values.items()}
        return finite | {
            key: {name: each if math.isfinite(each) else None for name, each in parts.items()}
            for key, parts in work.task.details(result).items()
        }

    split, scores = work.dataset.split, _scores(work)
    network = scores.pop(NETWORK, None)
    return {
        "parameters": work.analysis.parameters,
        "train_examples": len(split.train),
        "held_out_examples": len(split.held_out),
        "epochs": epochs,
        "train_seconds": seconds,
        "baselines": {
            re.sub("[ -]", "_", name.lower()): measured(each) for name, each in scores.items()
        },
        "metrics": measured(network, loss=network.loss) if network else {},
    }


def _score_lines(metrics: Sequence[Metric], figures: dict[str, list[str]]) -> list[str]:
    """A line for each model. Many metrics are named once, above their columns."""
    labels = [metric.label for metric in metrics]
    if len(labels) > MOST_NAMED_IN_LINE:
        rows = [["", *labels], *([name, *each] for name, each in figures.items())]
    else:
        rows = [[name, *map("{} {}".format, labels, each)] for name, each in figures.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _compared(scores: dict[str, Predictions]) -> list[str]:
    metrics = scores[NETWORK].task.metrics
    figures = {name: [m.text(m.value(each)) for m in metrics] for name, each in scores.items()}
    return _score_lines(metrics, figures)


def _part_text(name: str, figure: str) -> str:
    return f"{figure} at {name}" if name[-1:].isdigit() else f"{name} {figure}"


def _detail_lines(network: Predictions) -> Iterator[str]:
    """The key of a detail names its metric and its parts, as in `rmse_by_step`."""
    task = network.task
    for key, parts in task.details(network).items():
        measured, _, part = key.rpartition("_by_")
        metric = next((each for each in task.metrics if each.key == measured), task.metric)
        if len(parts) > 1:
            listed = ", ".join(_part_text(name, metric.text(each)) for name, each in parts.items())
            yield f"{metric.title} by {part}: {listed}"


def in_words(work: Work, epochs: int, seconds: float) -> str:
    dataset, task, scores = work.dataset, work.task, _scores(work)
    lines = [
        f"Trained {counted(work.analysis.parameters, 'parameter')} to predict "
        f"{dataset.target.name} from {counted(len(dataset.split.train), 'example')}: "
        f"{counted(epochs, 'epoch')} in {seconds:.2f} s."
    ]
    if scores:
        lines.append(f"On {counted(len(dataset.split.held_out), 'held-out example')}:")
        parts = {model: task.by_target(each) for model, each in scores.items()}
        for target in parts[NETWORK]:
            lines += [f"For {target}:", *_compared({n: each[target] for n, each in parts.items()})]
        lines += ["The mean over the targets:" if parts[NETWORK] else "", *_compared(scores)]
        lines.append(threshold_text(scores[NETWORK]))
        lines.append(leakage_text(dataset))
        lines += [] if parts[NETWORK] else _detail_lines(scores[NETWORK])
    return "\n".join(filter(None, lines))


def folds_as_json(result: CrossValidation) -> list[dict[str, Any]]:
    """Each is like `metrics`. A fold that failed has nulls."""
    return [
        {"loss": fold.loss}
        | {metric.key: fold.score(NETWORK, metric) for metric in result.metrics}
        | fold.details
        for fold in result.folds
    ]


def folds_in_words(result: CrossValidation) -> str:
    lines = [f"Cross-validation over {result.extent()}, as mean ± standard deviation:"]
    figures = {name: [result.summary(name, m) for m in result.metrics] for name in result.models}
    lines += _score_lines(result.metrics, figures)
    return "\n".join([*lines, result.conclusion(result.metric)])
