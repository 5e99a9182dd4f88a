"""A round bound on a score, which students with other seeds will also meet."""

import math
from dataclasses import replace

from labapp.errors import LabError
from labapp.project.work import Work
from labapp.tasks import Metric
from labapp.tasks.intervals import Estimate
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.run_actions import run_until
from labapp.training.trainer import Trainer

OTHER_SEEDS = 4
# A run is tried with other seeds only if that takes a few seconds in all.
MOST_STEPS, MOST_ROWS, MOST_PRODUCTS = 8_000, 20_000, 3e8


def with_other_seeds(work: Work) -> list[Work]:
    """The same run, as other students would have it. Empty if that is slow, or cannot be done."""
    end, plan, split = work.checkpoint, work.plan, work.dataset.split
    if not (end and plan and end.step and end.changes) or end.by_hand:
        return []
    size = sum(stage.parameters + stage.values_held for stage in plan)
    products = end.step * work.project.training.batch_rows(len(split.train)) * size
    if end.step > MOST_STEPS or split.rows > MOST_ROWS or products > MOST_PRODUCTS:
        return []
    following, others = work.with_split_following_seed(), []
    for count in range(1, OTHER_SEEDS + 1):
        seed = (work.project.seed + count) % 2**32
        try:
            other = following.edited(following.project.changed(seed=seed))
            start = replace(Measures(other).checkpoint, changes=end.changes)
            settings = end.changes[-1].settings
            trainer = Trainer(other.analysis.plan(), other.task, settings, seed, start)
        except LabError:
            return []
        other = other.advanced(run_until(trainer, math.inf if work.is_over else end.step))
        project = other.project.changed(threshold=work.project.threshold)
        others.append(replace(other, project=project))
    return others


def safe_bound(metric: Metric, estimates: list[Estimate], is_floor: bool) -> float | None:
    """Past the 95% range of every seed. With one seed it is twice as far, for the luck of training."""
    sign = -1 if is_floor else 1
    ends = []
    for each in estimates:
        end = each.low if is_floor else each.high
        reach = abs(end - each.value) if each.has_range else abs(each.value) / 10
        ends.append(each.value + sign * reach * (1 if len(estimates) > 1 else 2))
    if not all(map(math.isfinite, ends)):
        return None
    end = min(ends) if is_floor else max(ends)
    if metric.style == "percent" or metric.at_most_one:
        step = 0.05 if abs(end - estimates[0].value) > 0.03 else 0.01
    elif end > 0:
        step = 10.0 ** (math.floor(math.log10(end)) - 1)
    else:
        return None
    return round((math.floor if is_floor else math.ceil)(round(end / step, 9)) * step, 12)
