"""For each task: the code that reads true answers, decodes the outputs Y, and scores them."""

from collections.abc import Callable, Mapping
from typing import Any

from labapp.engine.halves import code_of
from labapp.engine.losses import LossName
from labapp.engine.plan import Stage
from labapp.export.listing import T, mapped
from labapp.export.tasks.base import TaskCode
from labapp.export.tasks.classes import classification_code, entity_tagging_code, tagging_code
from labapp.export.tasks.forecast import forecast_code
from labapp.export.tasks.next_token import next_token_code
from labapp.export.tasks.numbers import regression_code, several_numbers_code
from labapp.export.tasks.reconstruction import reconstruction_code
from labapp.project.work import Work

TASK_CODES: dict[str, Callable[[Any, int], TaskCode]] = {
    "classification": classification_code,
    "text-classification": classification_code,
    "regression": regression_code,
    "several-numbers": several_numbers_code,
    "reconstruction": reconstruction_code,
    "forecast": forecast_code,
    "tagging": tagging_code,
    "entity-tagging": entity_tagging_code,
    "next-token": next_token_code,
}


def task_code(work: Work) -> TaskCode:
    task, outputs = work.task, work.analysis.plan()[-1].shape[-1]
    return mapped(TASK_CODES, task.name, f"The task “{task.name}”")(task, outputs)


def code_stage(work: Work) -> Stage | None:
    """Where an autoencoder's encoder ends."""
    return code_of(work.analysis.plan()) if task_code(work).reconstructs else None


def output_code(table: Mapping[LossName, T], work: Work) -> T:
    function = work.project.graph.output.function
    return mapped(table, function, f"The output function “{function}”")
