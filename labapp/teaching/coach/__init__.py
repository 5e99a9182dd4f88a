"""Says in one line how training is going, with the evidence and a fix."""

from dataclasses import replace

import numpy as np

from labapp.project.work import Work
from labapp.teaching.coach.checks import case_of, checks_for, no_fault_found
from labapp.teaching.coach.rare_classes import missed_text
from labapp.teaching.coach.verdict import Verdict


def judge(work: Work) -> Verdict | None:
    """None if there is nothing to say, as of a sound network that is not yet trained."""
    if work.checkpoint is None or not len(work.dataset.split.train):
        return None
    case = case_of(work)
    if case.is_held_back and work.checkpoint.ending != "diverged":
        return None
    with np.errstate(all="ignore"):  # a run that has blown up is full of infinities
        checks = checks_for(case)
        verdict = next(filter(None, (check.find(case) for check in checks)), None)
        if not work.checkpoint.step:
            return verdict
        verdict = verdict or no_fault_found(case, checks)
        if work.task.cut and verdict.fault != "rare class":
            usual = "Scores that name no threshold are at the usual 0.5, as the curves are."
            verdict = replace(verdict, evidence=(*verdict.evidence, usual))
        # Whatever else is found, a score must not hide the rare class.
        if case.is_over and verdict.fault not in ("rare class", "divergence"):
            return replace(verdict, evidence=(*verdict.evidence, *case.notes, *missed_text(case)))
        return verdict
