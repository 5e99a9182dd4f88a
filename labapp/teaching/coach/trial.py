"""Follows up a fix: did the run after it do worse than the run before?"""

from dataclasses import dataclass, replace

import numpy as np

from labapp.project.project import Project
from labapp.project.work import Work
from labapp.teaching.coach.checks import case_of
from labapp.teaching.coach.verdict import Fix, Verdict

SLIGHT, CLEAR = 0.02, 0.05  # falls in score. A slight one counts if luck cannot explain it.


@dataclass(frozen=True, eq=False)
class Trial:
    fix: Fix
    before: Work

    @classmethod
    def of(cls, fix: Fix, before: Work) -> "Trial | None":
        """None if there is no earlier score that the fix should beat."""
        checkpoint = before.checkpoint
        has_score = checkpoint and checkpoint.step and checkpoint.ending != "diverged"
        is_fair = has_score and fix.aims_higher and len(before.dataset.split.held_out)
        return cls(fix, before) if is_fair else None

    def setback(self, work: Work) -> Verdict | None:
        """If this is the finished run with the fix, and it is clearly worse."""
        fixed = self.fix.change(self.before.project)
        if not (work.checkpoint and self._is_of(work, fixed)):
            return None
        old, new = case_of(self.before, is_thorough=True), case_of(work)
        if not new.is_over:
            return None
        with np.errstate(all="ignore"):
            earlier, now = old.held_out.estimate(), new.held_out.score
        fall, one_row = new.gain(earlier.value, now), 1 / len(new.held_out.rows)
        is_beyond_luck = all(new.gain(end, now) > 0 for end in (earlier.low, earlier.high))
        was = old.metric.named(earlier.value)
        if work.checkpoint.ending == "diverged":
            change = f"{was} became an overflow"
        elif fall > max(SLIGHT if is_beyond_luck else CLEAR, 1.5 * one_row):
            change = f"{was} {'fell' if now < earlier.value else 'rose'} to {new.metric.named(now)}"
        else:
            return None
        return Verdict(
            "worse",
            f"The fix made it worse: {change}.",
            (
                f"After “{self.fix.label}”, the held-out score of {change}.",
                "If you choose between runs by their held-out scores, the winner's score is a "
                "little too high. A sealed test gives a fair final score.",
            ),
            Fix("Undo the fix", lambda _: self.before.project, restores=self.before),
        )

    def without_fix(self, verdict: Verdict, work: Work) -> Verdict:
        """Once it has done harm, the fix is not offered again for the same run."""
        is_same = verdict.fix and verdict.fix.label == self.fix.label
        if not (is_same and self._is_of(work, self.before.project)):
            return verdict
        tried = f"“{self.fix.label}” was tried, and made it worse."
        return replace(verdict, evidence=(*verdict.evidence, tried), fix=None)

    def _is_of(self, work: Work, project: Project) -> bool:
        """Moving a card or the threshold, or adding epochs, does not make it another experiment."""
        training = work.project.training.changed(epochs=project.training.epochs)
        alike = work.project.changed(training=training, positions=project.positions)
        is_alike = alike.without_threshold() == project.without_threshold()
        return work.dataset.source is self.before.dataset.source and is_alike
