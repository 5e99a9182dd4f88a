"""The final test: rows that neither training nor the student has seen a score for."""

from labapp.background import Cancelled
from labapp.data.split import SEALED_SHARE
from labapp.project.experiments.final_scores import final_score, revealed
from labapp.project.work import Work
from labapp.teaching.score_words import meaning
from labapp.ui.pages.test.examiner import examine
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import Panel, button, label, row, tip
from labapp.words import counted


class SealPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.words = label(style="muted", wrap=True)
        self.looks = label(style="strong")
        self.looks.setToolTip(tip("Each look that you act on makes the score less honest."))
        self.reveal = button("Reveal the score", self._reveal)
        self.seal = button("", self._toggle, help="The weights start afresh. It can be undone.")
        parts = (label("Final test", "heading"), self.words, self.looks, self.reveal, self.seal)
        self.hold(row(*parts, gap=12, grow=self.words), down=6)

    def sync(self) -> None:
        work = self.document.work
        is_sealed, rows = work.project.data.split.sealed, len(work.dataset.split.sealed)
        score = revealed(work, self.document.runs.log)
        if score:
            words = f"{score.headline}. {score.explanation}"
        elif not work.dataset.split.rows:
            words = "There is no data, so there are no rows to seal."
        elif is_sealed:
            words = (
                f"{counted(rows, work.dataset.noun)} sealed. Look once, when you have finished "
                "adjusting."
            )
        else:
            words = (
                "Adjusting a network while you watch its held-out score flatters that score. "
                f"Seal {SEALED_SHARE:.0%} of the {work.dataset.noun}s for one honest look at the end."
            )
        self.words.setText(words)
        if self.words.objectName() != (style := "strong" if score else "muted"):
            self.words.setObjectName(style)
            self.words.style().polish(self.words)
        looks = self.document.runs.log.looks_at(work.dataset)
        self.looks.setText(f"{counted(looks, 'look')} so far")
        self.looks.setVisible(is_sealed or looks > 0)
        self.seal.setText("Unseal" if is_sealed else "Seal a final test")
        self.seal.setEnabled(work.dataset.split.rows > 0)
        obstacle = (
            "The score is on show until the answers change." if score else self._obstacle(work)
        )
        self.reveal.setVisible(is_sealed)
        self.reveal.setEnabled(obstacle is None)
        self.reveal.setToolTip(tip(obstacle or "This counts as a look."))

    def _obstacle(self, work: Work) -> str | None:
        if not len(work.dataset.split.sealed):
            return "There are too few rows to seal any."
        if work.checkpoint is None:
            return "Fix the network first."
        if self.document.is_training:
            return "Pause training first."
        if not work.checkpoint.step:
            return "Train the network first."
        return None

    def _toggle(self) -> None:
        choice = self.document.project.data
        sealed = not choice.split.sealed
        self.document.edit_data(
            "Seal the final test" if sealed else "Unseal the final test",
            choice.changed(split=choice.split.changed(sealed=sealed)),
        )

    def _reveal(self) -> None:
        work = self.document.work
        try:
            report = run_with_progress("Scoring…", lambda: examine(work, work.dataset.split.sealed))
        except Cancelled:
            return
        if not report.is_finite:
            self.document.noticed.emit("The network's answers have overflowed. Reset it.", True)
            return
        result, keeper = report.network, self.document.runs
        score = final_score(work, result.headline, meaning(result))
        keeper.take(keeper.log.with_final_score(score))
        self.document.count_look()
