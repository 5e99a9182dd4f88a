"""The report of an autoencoder, a forecast and several numbers, from the real window."""

from dataclasses import replace

import pytest

from labapp.project.experiments.folding import cross_validate
from labapp.project.experiments.recording import record
from labapp.project.experiments.runs import RunLog
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.teaching.lessons.actions import act
from tests.project.every_kind import denoised_pictures, several_numbers
from tests.project.experiments.test_sweeps import swept
from tests.training.runs import trained, with_settings
from tests.ui.test_reports import written

pytestmark = pytest.mark.slow


def co2():
    return with_settings(Work.of_sample("co2"), epochs=3)


@pytest.mark.parametrize(
    ("make", "change", "varied", "said"),
    [
        (denoised_pictures, "input noise to 0.5", "Input noise", ("PCA", "Map of the code")),
        (co2, "horizon to 3", "Window", ("same as last", "Held-out forecasts", "another horizon")),
        (several_numbers, "learning rate to 0.1", "Dense 1: units", ("by output", "target 2")),
    ],
)
def test_a_report_has_the_score_and_the_tasks_views(student, tmp_path, make, change, varied, said):
    earlier, work = trained(make()), trained(act(make(), f"set {change}"))
    runs = RunLog().with_latest(record(earlier)).with_latest(record(work)).scored()
    runs = runs.with_sweep(swept(work, varied, (1, 4)))
    runs = runs.with_cross_validation(cross_validate(work, 3))
    student.window.document.open(replace(work, runs=runs), None)
    text = " ".join(written(student, tmp_path / "report.pdf").split())
    score = evaluate(work.network(), work.task, work.dataset.split.held_out).score
    assert [
        words for words in (work.task.metric.text(abs(score)), *said) if words not in text
    ] == []
