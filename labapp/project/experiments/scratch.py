"""What pretraining was worth: the same task and split, learned from random weights."""

from labapp.background import report_progress
from labapp.project.experiments.recording import record
from labapp.project.experiments.runs import Run
from labapp.project.work import Work
from labapp.training.trainer import require_trainable
from labapp.training.worker import in_bursts

NAME = "From scratch"


def trained_from_scratch(work: Work) -> Run:
    """The scored record of the network that this data starts with when nothing is pretrained."""
    scratch = work.with_template("small-cnn", "none")
    dataset, training = scratch.dataset, scratch.project.training
    require_trainable(scratch.analysis.plan(), dataset, training)
    trainer = scratch.trainer()
    steps = training.epochs * training.steps_per_epoch(len(dataset.split.train))
    for _ in in_bursts(trainer):
        report_progress(min(trainer.steps / steps, 1))
    run = record(scratch.advanced(trainer.checkpoint())).with_facts(name=NAME)
    return run.scored(run.scoring()) if run.scoring else run
