"""Judges several numbers. Their mean score can hide one that is hardly predicted at all."""

from labapp.engine.arrays import Array
from labapp.tasks import scoring
from labapp.tasks.base import Predictions
from labapp.tasks.several_numbers import SeveralNumbers, one_output
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Verdict

POOR, FAR_BELOW = 0.5, 0.3  # in R²


class SeveralTargetsCase(Case):
    task: SeveralNumbers

    @property
    def number_target(self) -> dict[str, Array]:
        answers = self.dataset.answers
        return {each.name: answers[:, k] for k, each in enumerate(self.task.each_target)}

    def by_target(self, said: Predictions) -> dict[str, float]:
        names = enumerate(self.number_target)
        return {name: self.metric.value(one_output(said, k)) for k, name in names}

    @property
    def notes(self) -> list[str]:
        if not len(self.dataset.split.held_out):
            return []
        scores = self.by_target(self.held_out).items()
        each = ", ".join(f"“{name}” {self.metric.named(score)}" for name, score in scores)
        return [f"The score is the mean over the targets. On held-out rows: {each}."]


def poor_target(case: SeveralTargetsCase) -> Verdict | None:
    if not case.is_over or not len(case.dataset.split.held_out):
        return None
    scores, named, margin = case.by_target(case.held_out), case.metric.named, case.held_out_margin
    worst, best = min(scores, key=scores.__getitem__), max(scores, key=scores.__getitem__)
    if not scores[worst] < min(POOR, scores[best] - max(FAR_BELOW, 2 * margin)):
        return None
    if case.by_target(case.now)[best] - scores[best] > margin or scores[best] < margin:
        return None  # every target suffers, so the cause is not in this one
    fitted = scoring.baselines(case.task, case.dataset.split.held_out)
    rivals = {name: case.by_target(each)[worst] for name, each in fitted.items()}
    rival = max(rivals, key=rivals.__getitem__)
    why = "so the features may say little about it. The other targets can hide that in the mean"
    if rivals[rival] > max(scores[worst], 0) + margin:
        why = "so it can be predicted better. Try more units, or train for that target alone"
    return Verdict(
        "poor target",
        f"“{worst}” is poorly predicted: {named(scores[worst])}.",
        (f"The best baseline for it, “{rival}”, scores {named(rivals[rival])}, {why}.",),
    )
