"""A project as a hand-in. It never scores the sealed rows: it repeats what was revealed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain, count, groupby
from typing import Any, Literal

from labapp import __version__
from labapp.data.kinds import findings
from labapp.data.samples import sample_of
from labapp.data.tables.table import quoted
from labapp.errors import LabError
from labapp.project.experiments.final_scores import revealed, revealed_on_these_rows
from labapp.project.titles import data_title
from labapp.project.work import Work
from labapp.tasks import Classification, ClassTask
from labapp.tasks.base import USUAL_THRESHOLD
from labapp.tasks.scoring import baselines, evaluate
from labapp.teaching.handouts.blocks import Beside, Block, Figure, Handout, Picture, Table, Text
from labapp.teaching.handouts.plain_text import choice_text, plain_text
from labapp.teaching.handouts.report_tables import (
    class_tables,
    layers_table,
    output_tables,
    runs_table,
    scores_table,
    settings_tables,
)
from labapp.teaching.lessons.checks import filled_in
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.marking import judged_prediction, work_at_step
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.outcomes import all_pass
from labapp.teaching.lessons.states import (
    State,
    carries_marks,
    has_predicted,
    is_written,
    judged_steps,
)
from labapp.teaching.lessons.versions import carried_over
from labapp.teaching.lessons.wording import check_lines
from labapp.teaching.score_words import leakage_text, meaning, verdict
from labapp.training.checkpoint import divergence_message
from labapp.words import brief, counted

Section = Literal["training", "results", "runs", "sweeps", "folds", "experiments", "more"]
HALF_WIDTH, WHOLE_WIDTH = 322, 664  # of a figure
RUNS_TABLE = "Table of runs"
# By kind of data. Any other is described by its shape.
INPUTS: dict[str, Callable[[Any], str]] = {
    "table": lambda table: quoted(table.feature_names, 12),
    "series": lambda series: (
        f"the last {counted(series.input_shape[0], series.grid.unit)} of "
        + quoted((series.target.name, *series.choice.features), 12)
    ),
    "text": lambda text: f"up to {counted(text.input_shape.longest, text.choice.unit)} at a time",
}
PARTS = {"train": "training", "held_out": "held out", "validation": "validation"}


def report(
    work: Work,
    lesson: Lesson | None,
    network: Picture | None,
    figures: Mapping[Section, Sequence[Figure]] | None = None,
) -> Handout:
    record, numbers = work.journal.record, count(1)

    def numbered(section: Section) -> list[Figure]:
        narrow_first = sorted((figures or {}).get(section, ()), key=lambda each: each.width)
        return [
            each._replace(title=f"Figure {next(numbers)}. {each.title}") for each in narrow_first
        ]

    has_table = work.runs.runs and record.in_report.get(RUNS_TABLE, True)
    blocks = [
        Text(f"Report: {record.lesson or data_title(work)}", "title"),
        Text(f"{record.student or 'No name given'} · {date.today().isoformat()}", "strong"),
        *_own_words("Aim", record.aim),
        *_final_test(work),
        *_data(work),
        *_network(work, network),
        *_training(work),
        *_in_rows(numbered("training")),
        *_scores(work),
        *_in_rows(numbered("results")),
        *_headed("Runs", [runs_table(work)] if has_table else [], _in_rows(numbered("runs"))),
        *_headed("Sweeps", _in_rows(numbered("sweeps"))),
        *_headed("Cross-validation", _in_rows(numbered("folds"))),
        *_headed("Other experiments", _in_rows(numbered("experiments"))),
        *_headed("More figures", _in_rows(numbered("more"))),
        *_lesson(work, lesson),
        *_own_words("Discussion", record.notes),
    ]
    return Handout(" · ".join(filter(None, ["Layer Lab report", record.student])), blocks)


def _headed(heading: str, *parts: Iterable[Block]) -> list[Block]:
    blocks = [*chain(*parts)]
    return [Text(heading, "heading"), *blocks] if blocks else []


def _own_words(heading: str, text: str) -> list[Block]:
    return _headed(heading, [Text(text.strip())] if text.strip() else [])


def _in_rows(figures: Sequence[Figure]) -> Iterator[Block]:
    for width, alike in groupby(figures, lambda each: each.width):
        run, across = list(alike), 2 if width == HALF_WIDTH else 1
        for row in (run[start : start + across] for start in range(0, len(run), across)):
            yield from chain.from_iterable(each.before for each in row)
            yield Beside(row)


def _final_test(work: Work) -> Iterator[Block]:
    if not (seen := revealed_on_these_rows(work, work.runs)):
        return
    rows = counted(len(work.dataset.split.sealed), f"sealed {work.dataset.noun}")
    current = revealed(work, work.runs)
    score = current or seen[-1]
    yield Text("Final test", "heading")
    whose = "" if current else ", with other weights than this report's"
    yield Text(f"{score.headline} on {rows}{whose}", "strong")
    if leakage := leakage_text(work.dataset):
        yield Text(leakage, "strong")
    yield Text(f"{score.explanation} {_looks(work)}")


def _looks(work: Work) -> str:
    return f"The final test has been looked at {counted(work.runs.looks_at(work.dataset), 'time')}."


def _data(work: Work) -> Iterator[Block]:
    dataset, sample = work.dataset, sample_of(work.project.data)
    yield Text("Data", "heading")
    yield Text(f"{sample.title}. {sample.description}" if sample else f"Name: {dataset.name}")
    if sample and sample.credit:
        yield Text(f"Credit: {sample.credit}", "muted")
    parts = {PARTS.get(part, part): len(rows) for part, rows in vars(dataset.split).items()}
    sizes = [f"{size:,} {part}" for part, size in parts.items() if size]
    inputs = INPUTS.get(dataset.choice.kind, lambda each: each.input_shape.label)(dataset)
    task = work.task
    answer = quoted(dataset.classes, 12) if isinstance(task, ClassTask) else task.goal.answer
    rows = [
        [f"{dataset.noun.capitalize()}s", ", ".join(sizes) or "none"],
        ["Inputs", inputs],
        ["To predict", f"{dataset.target.name}: {answer}"],
    ]
    yield Table([], rows)
    yield from settings_tables(work, of_data=True)
    if dataset.split.rows:
        yield from (Text(finding.text, "muted") for finding in findings(dataset))


def _network(work: Work, picture: Picture | None) -> Iterator[Block]:
    analysis = work.analysis
    yield Text("Network", "heading")
    if picture:
        yield picture
    if problem := analysis.obstacle:
        yield Text(f"This network cannot run. {problem.message}", "strong")
        return
    yield layers_table(work)


def _training(work: Work) -> Iterator[Block]:
    now, dataset = work.checkpoint, work.dataset
    yield Text("Training", "heading")
    yield from settings_tables(work, of_data=False)
    yield Text(f"Made with Layer Lab {__version__}.", "muted")
    if now is None:
        return
    if now.ending == "diverged":
        yield Text(divergence_message(now), "strong")
    if now.by_hand:
        yield Text("Some weights were set by hand.")
    elif 0 < (edited_at := work.timeline.edited_at) <= now.step:
        yield Text(
            f"At step {edited_at:,} the network was changed by hand, "
            "such as by switching a part off or on."
        )
    if not now.step:
        yield Text("The network has not been trained.")
        return
    epochs = brief(now.progress(len(dataset.split.train)))
    yield Text(
        f"Epochs run: {epochs}, in {counted(now.step, 'step')}."
        + (" It stopped early." if now.ending == "stopped-early" else "")
        + (" Settings were changed on the way; these are the last." if len(now.changes) > 1 else "")
    )


def _scores(work: Work) -> Iterator[Block]:
    dataset, rows, now = work.dataset, work.dataset.split.held_out, work.checkpoint
    yield Text("Held-out score", "heading")
    if not len(rows):
        yield Text("Nothing is held out, so there is no fair score.")
    else:
        rules = baselines(work.task, rows)
        results = {f"Baseline: {name}": each for name, each in rules.items()}
        if now is None:
            yield Text("The network cannot run, so only the baselines have scores.")
        else:
            ours = evaluate(work.network(), work.task, rows)
            is_guess = not (now.step or now.by_hand)
            judgement = "It is untrained, so it only guesses." if is_guess else verdict(ours, rules)
            yield Text(ours.headline, "strong")
            yield Text(meaning(ours, judgement), "strong" if leakage_text(dataset) else "plain")
            yield from _threshold(work)
            results = {"This network": ours} | results
        if results:
            yield scores_table(results)
        if now is not None:
            yield from class_tables(ours)
            yield from output_tables(ours)
    if revealed_on_these_rows(work, work.runs):
        return
    if sealed := len(dataset.split.sealed):
        test = f"A final test of {counted(sealed, dataset.noun)}"
        yield Text(f"{test} is sealed, so its score is not shown. {_looks(work)}", "muted")
    elif work.runs.looks_at(work.dataset):
        yield Text(f"{_looks(work)} It is no longer sealed.", "muted")


def _threshold(work: Work) -> Iterator[Block]:
    task = work.task
    if isinstance(task, Classification) and task.positive is not None and task.policy.has_threshold:
        yield Text(
            f"Decision threshold: the network answers “{task.classes[task.positive]}” from a "
            f"probability of {task.policy.threshold:g}. The training curves use {USUAL_THRESHOLD}."
        )


def _lesson(work: Work, lesson: Lesson | None) -> Iterator[Block]:
    record = work.journal.record
    if not record.lesson:
        return
    yield Text(f"Lesson: {record.lesson}", "heading")
    if lesson is None or record.lesson not in lesson.script.titles:
        yield Text("The lesson's file is not open, so its questions and checks are left out.")
        for index, entry in sorted(record.entries.items()):
            if is_written(entry.answer) or entry.was_shown:
                yield _step_heading(index, "", entry.was_shown)
                yield Text(entry.answer)
        return
    work = carried_over(lesson, work)
    try:
        judged = judged_steps(lesson, lesson.starting_work(0), work)
        marked = [
            each for each, step in zip(judged, lesson.steps, strict=True) if carries_marks(step)
        ]
        done = sum(each.state.is_done for each in marked)
        yield Text(f"Steps with checks or questions: {done} of {len(marked)} done.")
    except LabError as error:
        judged = []
        yield Text(f"The checks could not be made. {error}")
    for index, step in enumerate(lesson.steps):
        if not carries_marks(step):
            continue
        entry, lines, state, is_met = work.journal.entry(index), [], "", True
        if step.predict:
            said = choice_text(judged_prediction(step, entry.prediction) or "none made")
            lines += [_question(step.predict, lesson, index, work), f"Prediction: {said}"]
        if judged:
            state, found, counts = judged[index]
            # As in the panel, nothing that follows a prediction is told before it is made.
            is_met = has_predicted(step, entry) and (counts or not step.check)
            if all_pass(found) and not counts:
                found = []  # they hold, but not by anything that was done at this step
            if has_predicted(step, entry) and state != State.NOT_REACHED:
                lines += [
                    f"{'Passed' if each.passed else 'Not passed'}: {each}"
                    for each in check_lines(lesson.steps, index, found, is_met)
                ]
        if step.ask and (is_met or is_written(entry.answer)):
            answer = entry.answer.strip() if is_written(entry.answer) else "none given"
            lines += [_question(step.ask, lesson, index, work), f"Answer: {answer}"]
        yield _step_heading(index, step.title, entry.was_shown, state)
        if lines:
            yield Text("\n".join(lines))


def _step_heading(index: int, title: str, was_shown: bool, state: str = "") -> Text:
    heading = f"Step {index + 1}. {title}" if title else f"Step {index + 1}"
    notes = [state] * bool(state) + ["used “Show me”"] * (was_shown and state != State.SHOWN)
    return Text(f"{heading} ({'; '.join(notes)})" if notes else heading, "strong")


def _question(text: str, lesson: Lesson, index: int, work: Work) -> str:
    """With the figures that the project had when the step was done."""
    with suppress(LabError):
        text = filled_in(Measures(work_at_step(lesson, index, work)), text)
    return f"Question: {plain_text(text)}"
