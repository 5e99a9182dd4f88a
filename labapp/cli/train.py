"""labapp train"""

import argparse
import csv
import json
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from labapp.cli.output import declare_overwrite, is_same_file, require_replaceable
from labapp.cli.reading import (
    declare_reading,
    declare_task,
    first_target,
    open_data,
    read_options,
    require_task_fits,
)
from labapp.cli.train_report import as_json, folds_as_json, folds_in_words, in_words
from labapp.data.choice import DataChoice, Options
from labapp.data.dataset import Dataset, Source
from labapp.data.kinds import findings, joined, proposed, with_options
from labapp.data.sources import open_source, recast
from labapp.data.split import METHODS
from labapp.data.tables.ranking import Ranking
from labapp.data.tables.reading import DETECT
from labapp.data.target_guess import guess_target
from labapp.engine.optimizers import RULES
from labapp.errors import LabError
from labapp.files import require_writable
from labapp.project import lab_file
from labapp.project.borrowing import lapse_notice
from labapp.project.experiments.folding import cross_validate
from labapp.project.experiments.folds import CrossValidation
from labapp.project.experiments.recording import data_key
from labapp.project.kept_settings import changes_text
from labapp.project.other_data import with_network_of
from labapp.project.project import Project
from labapp.project.templates import TEMPLATES, use_of
from labapp.project.work import Work
from labapp.tasks.classification import ClassTask
from labapp.teaching.coach import judge
from labapp.training.checkpoint import divergence_message
from labapp.training.trainer import Trainer
from labapp.training.worker import in_bursts
from labapp.words import counted

INTERRUPTED = 130
BURST_SECONDS = 0.05  # how long it trains between checks for Ctrl-C
tqdm.monitor_interval = 0  # or it leaves a thread behind


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a data file, a sample's name, or a .lab project")
    add("--target", metavar="COLUMN", help="a name, or a position from 1; A,B for several numbers")
    add("--features", metavar="A,B", help="the columns to predict it from")
    declare_task(parser)
    add("--log-target", action="store_true", help="learn the logarithm of a skewed number")
    add("--entity", metavar="TYPE", help="tag only this type, such as PER, as 1 and 0; or “all”")
    add("--held-out", metavar="FRACTION|DATA", help="a share of the rows (0.3), or other data")
    add("--split", metavar="random|order|group:COLUMN", help="order may name a :COLUMN too")
    add("--folds", type=int, metavar="K", help="also cross-validate, on K folds")
    add("--template", choices=TEMPLATES, help="the network, with settings that suit it")
    add("--epochs", type=int, metavar="N")
    add("--batch-size", type=int, metavar="N")
    add("--optimizer", choices=RULES, type=str.lower)
    add("--learning-rate", type=float, metavar="X")
    add("--class-weights", choices=["balanced", "none"], help="make each class count alike")
    add("--seed", type=int, metavar="N", help="sets first weights, shuffling, and new data's split")
    add("--resume", action="store_true", help="go on from a project's weights, not from new ones")
    add("--out", type=Path, metavar="FILE.lab", help="save the trained project")
    declare_overwrite(parser)
    add("--json", action="store_true", help="print the result as JSON")
    declare_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    out = arguments.out
    if out and out.suffix.lower() != lab_file.SUFFIX:
        raise LabError(f"--out saves a project, so its name must end in {lab_file.SUFFIX}.")
    if out:
        require_writable(out)  # before large data is read
    work, notes = _prepare(arguments)
    if out and not is_same_file(out, Path(arguments.data)):
        ours = "a project that this command trained on the same data and was the last to save"
        require_replaceable(arguments, lambda old: lab_file.was_trained_on(work.dataset, old), ours)

    trainer = work.trainer()
    notes += _data_notes(work.dataset)
    if trainer.is_over:
        notes.append("This run is already over. Ask for more --epochs to train on.")
    for note in notes:
        print(note, file=sys.stderr)
    if work.task.policy.is_precomputed:
        _find_features(work)
    folds = None if arguments.folds is None else _cross_validate(work, arguments.folds)
    if folds:
        work = replace(work, runs=work.runs.with_cross_validation(folds))
        if gaps := folds.gaps(folds.metric):
            notes.append(gaps)
            print(gaps, file=sys.stderr)
    stop = threading.Event()
    with _noting_ctrl_c(stop) if out else nullcontext():
        seconds = _train(trainer, work.project.training.epochs, stop)
        checkpoint = trainer.checkpoint()
        del trainer  # it holds several copies of the weights
        work = work.advanced(checkpoint)
        if out:
            lab_file.save(work, out, trained_on=data_key(work.dataset))
    if stop.is_set():
        print(
            f"Stopped after {counted(checkpoint.step, 'step')}, and saved {out}. "
            "To go on, train that project with --resume.",
            file=sys.stderr,
        )
        return INTERRUPTED
    if checkpoint.ending == "diverged":
        print("labapp:", divergence_message(checkpoint), file=sys.stderr)
        return 1
    if (verdict := judge(work)) and (verdict.fault or work.task.goal.predicts_next):
        notes.append(" ".join([f"Coach: {verdict.headline.rstrip('.')}.", *verdict.evidence]))
        print(notes[-1], file=sys.stderr)
    if arguments.json:
        more = {"folds": folds_as_json(folds)} if folds else {}
        print(json.dumps(as_json(work, checkpoint.epoch, seconds) | more | {"notes": notes}))
    else:
        print(in_words(work, checkpoint.epoch, seconds))
        if folds:
            print(folds_in_words(folds))
    return 0


def _data_notes(dataset: Dataset) -> list[str]:
    found = [each.text for each in findings(dataset) if each.is_warning or each.changes_data]
    return list(dict.fromkeys([*dataset.source.notes, *found]))


@contextmanager
def _noting_ctrl_c(pressed: threading.Event) -> Iterator[None]:
    """A KeyboardInterrupt could come in the middle of a step, with half of the weights updated."""
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _find_features(work: Work) -> None:
    split = work.dataset.split
    rows = np.concatenate([split.train, split.validation, split.held_out])
    with tqdm(desc="Features", total=len(rows), unit="picture", leave=False, disable=None) as bar:
        for some in np.array_split(rows, 1 + len(rows) // 48):
            work.task.precompute(some)
            bar.update(len(some))


def _cross_validate(work: Work, count: int) -> CrossValidation:
    layout = "Cross-validating: {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(total=1, bar_format=layout, leave=False, disable=None) as bar:
        return cross_validate(work, count, lambda share: bar.update(share - bar.n))


def _train(trainer: Trainer, epochs: int, stop: threading.Event) -> float:
    """Returns the seconds that it took, without scoring."""
    with tqdm(total=epochs, initial=trainer.epoch, unit="epoch", leave=False, disable=None) as bar:
        started = time.perf_counter()
        for _ in in_bursts(trainer, seconds=BURST_SECONDS):
            bar.update(trainer.epoch - bar.n)
            if stop.is_set():
                break
        return time.perf_counter() - started - trainer.scoring_seconds


def _prepare(arguments: argparse.Namespace) -> tuple[Work, list[str]]:
    """The work, and notes on a target that was guessed or on settings that a template changed."""
    seed = arguments.seed
    if seed is not None and not 0 <= seed < 2**32:
        raise LabError(f"The seed should be between 0 and {2**32 - 1}.")
    saved, notes = None, []
    if Path(arguments.data).suffix.lower() == lab_file.SUFFIX:
        if read_options(arguments) != DETECT and not arguments.held_out:
            raise LabError("A project's data is already read. Reading options are for a data file.")
        saved = lab_file.load(Path(arguments.data))
        source, choice, _ = _choose(arguments, saved.dataset.source, saved.project.data)
        project = saved.project.changed(
            data=choice, seed=saved.project.seed if seed is None else seed
        )
        base = saved if source is saved.dataset.source else Work.start(source, choice)
        work = base.edited(project)
        if use_of(work.dataset) != use_of(saved.dataset):  # no layer of the old network would suit
            work = work.with_template("starter", "none")
            notes += [] if arguments.template else ["The new task brings a new starter network."]
        elif work.task.goal != saved.task.goal and work.analysis.obstacle:
            work = with_network_of(work, saved)
        if arguments.template:
            before, work = work.project, work.with_template(arguments.template)
            notes.append(f"Template {arguments.template}. {changes_text(before, work.project)}")
        if arguments.resume and work.checkpoint is not saved.checkpoint:
            raise LabError("--resume cannot go on with other data, another seed or a template.")
    elif arguments.resume:
        raise LabError("--resume needs a .lab project to go on from.")
    else:
        source, choice, guess = _choose(arguments, *open_data(arguments))
        work = Work.start(source, choice, arguments.template, seed or 0)
        notes += [guess.note()] if guess else []
    if arguments.class_weights == "balanced" and not isinstance(work.task, ClassTask):
        raise LabError("--class-weights balanced is only for predicting classes. Leave it out.")
    work = work.edited(_with_settings(work.project, arguments))
    if saved and (lapse := lapse_notice(saved, work)):
        notes.append(lapse)
    if saved:  # --out may replace this very project
        work = replace(work, journal=saved.journal, runs=saved.runs)
    return work if arguments.resume else work.reset(), notes


def _with_settings(project: Project, arguments: argparse.Namespace) -> Project:
    names = ("epochs", "batch_size", "optimizer", "learning_rate", "class_weights")
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    return project.changed(training=project.training.changed(**given))


def _choose(
    arguments: argparse.Namespace, source: Source, usual: DataChoice | None
) -> tuple[Source, DataChoice, Ranking | None]:
    require_task_fits(arguments, source)
    lines = csv.reader((arguments.features or "").splitlines())
    features = None if arguments.features is None else [name for line in lines for name in line]
    first = first_target(arguments, source)
    source = source if usual else recast(source, first, features or ())
    options = Options(
        arguments.target,
        features,
        arguments.task,
        arguments.entity,
        arguments.log_target,
        arguments.window,
        arguments.horizon,
    )
    guess = None if usual or arguments.target else guess_target(source, features or ())
    target = guess.best if guess else first
    choice = with_options(usual or proposed(source, target), source, options)
    if arguments.task == "reconstruction":  # the guess is at most a label, which the report names
        guess = None
    if arguments.split:
        choice = _choose_split(arguments.split, source, choice)
    if arguments.held_out is None:
        return source, choice, guess
    try:
        split = choice.split.changed(held_out=float(arguments.held_out), held_out_from=None)
        return source, choice.changed(split=split), guess
    except ValueError:
        how = read_options(arguments)
        if not usual:  # the encoding is DATA's, which this file follows unless it is Unicode
            how = how.model_copy(update={"encoding": None})
        more, _ = open_source(arguments.held_out, how, like=source)
        split = choice.split.changed(held_out_from=source.rows)
        return joined(source, more, choice), choice.changed(sample=None, split=split), guess


def _choose_split(wanted: str, source: Source, choice: DataChoice) -> DataChoice:
    method, _, name = wanted.partition(":")
    if method not in METHODS or (name and method == "random") or (method == "group" and not name):
        raise LabError("--split should be random, order, order:COLUMN or group:COLUMN.")
    column = choice.split_column(source, method, name)
    return choice.changed(split=choice.split.changed(method=method, column=column))
