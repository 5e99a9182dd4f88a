"""A project as a hand-in. It never scores the sealed rows: it repeats what was revealed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from labapp.data.kinds import findings
from labapp.data.samples import sample_of
from labapp.data.tables.table import quoted
from labapp.errors import LabError
from labapp.project.experiments.final_scores import revealed, revealed_on_these_rows
from labapp.project.experiments.run_table import run_table
from labapp.project.work import Work
from labapp.tasks import ClassTask, Metric
from labapp.tasks.scoring import baselines, evaluate
from labapp.teaching.handouts.blocks import Beside, Block, Chart, Handout, Picture, Table, Text
from labapp.teaching.handouts.plain_text import plain_text
from labapp.teaching.lessons.checks import filled_in
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.marking import judged_prediction, marked_steps, work_at_step
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.score_words import leakage_text, meaning, verdict
from labapp.training.checkpoint import divergence_message
from labapp.words import brief, counted

SETTINGS_ACROSS = 8
# By kind of data. Any other is described by its shape.
INPUTS: dict[str, Callable[[Any], str]] = {"table": lambda table: quoted(table.feature_names, 12)}
PARTS = {"train": "training", "held_out": "held out", "validation": "validation"}


def report(work: Work, lesson: Lesson | None, network: Picture | None) -> Handout:
    record = work.journal.record
    blocks = [
        Text(f"Report: {record.lesson or _data_title(work)}", "title"),
        Text(f"{record.student or 'No name given'} · {date.today().isoformat()}", "strong"),
        *_final_test(work),
        *_data(work),
        *_network(work, network),
        *_training(work),
        *_scores(work),
        *_runs(work),
        *_lesson(work, lesson),
    ]
    if record.notes.strip():
        blocks += [Text("Notes", "heading"), Text(record.notes.strip())]
    return Handout(" · ".join(filter(None, ["Layer Lab report", record.student])), blocks)


def _data_title(work: Work) -> str:
    sample = sample_of(work.project.data)
    return sample.title if sample else work.dataset.name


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
    yield Text(f"{sample.title}. {sample.description}" if sample else dataset.name)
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
    rows = [
        [analysis.names[s.id], s.layer.summary(), s.shape.label, f"{s.parameters:,}"]
        for s in analysis.plan()
    ]
    total = ["In all", "", "", f"{analysis.parameters:,}"]
    yield Table(["Layer", "Settings", "Output shape", "Parameters"], [*rows, total])


def _training(work: Work) -> Iterator[Block]:
    settings, now, dataset = work.project.training, work.checkpoint, work.dataset
    yield Text("Training", "heading")
    rows = [
        [settings.title_of(name), settings.text_of(name, value)]
        for name, value in settings
        if (value or value is None) and (name != "weight_decay" or settings.optimizer == "adamw")
    ]
    rows.append(["Seed", str(work.project.seed)])
    for start in range(0, len(rows), SETTINGS_ACROSS):
        titles, values = zip(*rows[start : start + SETTINGS_ACROSS], strict=True)
        yield Table(titles, [values])
    if now is None:
        return
    if now.ending == "diverged":
        yield Text(divergence_message(now), "strong")
    if now.by_hand or work.timeline.edited_at > 0:
        yield Text("Some weights were set by hand.")
    if not now.step:
        yield Text("The network has not been trained.")
        return
    epochs = brief(now.progress(len(dataset.split.train)))
    yield Text(
        f"Epochs run: {epochs}, in {counted(now.step, 'step')}."
        + (" It stopped early." if now.ending == "stopped-early" else "")
        + (" Settings were changed on the way; these are the last." if len(now.changes) > 1 else "")
    )

    def chart(title: str, measure: str, metric: Metric | None = None) -> Chart:
        curves = {
            name: now.history[f"{part}_{measure}"]
            for part, name in PARTS.items()
            if len(dataset.split.part(part))
        }
        return Chart(title, now.history["epoch"], curves, metric)

    if len(now.history) > 1:
        metric = work.task.metric
        yield Beside([chart("Loss", "loss"), chart(metric.title, "score", metric)])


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
            results = {"This network": ours} | results
        metric = work.task.metric
        table = [
            [name, metric.text(each.score), metric.range_text(each.estimate())]
            for name, each in results.items()
        ]
        yield Table(["", f"Held-out {metric.label}", "95% range"], table)
    if revealed_on_these_rows(work, work.runs):
        return
    if sealed := len(dataset.split.sealed):
        test = f"A final test of {counted(sealed, dataset.noun)}"
        yield Text(f"{test} is sealed, so its score is not shown. {_looks(work)}", "muted")
    elif work.runs.looks_at(work.dataset):
        yield Text(f"{_looks(work)} It is no longer sealed.", "muted")


def _runs(work: Work) -> Iterator[Block]:
    if not work.runs.runs:
        return
    headings, *rows = run_table(work.runs.scored().runs).texts()
    # However many settings differ, they share one column, so that the table fits the page.
    start, end = headings.index("95% range") + 1, len(headings) - 3

    def folded(row: list[str]) -> list[str]:
        *settings, (_, notes) = zip(headings[start:end], row[start:end], strict=True)
        said = [f"{title}: {value}" for title, value in settings if value != "–"]
        return [*row[:start], *row[end:], "; ".join(filter(None, [*said, notes]))]

    yield Text("Runs", "heading")
    yield Table([*headings[:start], *headings[end:], "Differences"], [*map(folded, rows)])


def _lesson(work: Work, lesson: Lesson | None) -> Iterator[Block]:
    record = work.journal.record
    if not record.lesson:
        return
    yield Text(f"Lesson: {record.lesson}", "heading")
    if lesson is None or lesson.script.title != record.lesson:
        yield Text("The lesson's file is not open, so its questions and checks are left out.")
        for index, entry in sorted(record.entries.items()):
            if entry.answer or entry.was_shown:
                yield _step_heading(index, "", entry.was_shown)
                yield Text(entry.answer)
        return
    try:
        marked = marked_steps(lesson, lesson.starting_work(0), work)
        passed = sum(all(each.passed for each in found) for found in marked.values())
        yield Text(f"Steps with checks: {passed} of {len(marked)} passed.")
    except LabError as error:
        marked = {}
        yield Text(f"The checks could not be made. {error}")
    for index, step in enumerate(lesson.steps):
        entry = work.journal.entry(index)
        lines = [
            f"{'Passed' if each.passed else 'Not passed'}: {each.sentence}"
            + (f" (found: {each.found})" if each.found else "")
            for each in marked.get(index, ())
        ]
        if step.predict:
            said = plain_text(judged_prediction(step, entry.prediction) or "none made")
            question = _question(step.predict, lesson, index, work)
            lines = [question, f"Prediction: {said}", *lines]
        if step.ask:
            lines += [
                _question(step.ask, lesson, index, work),
                f"Answer: {entry.answer.strip() or 'none given'}",
            ]
        if lines or entry.was_shown:
            yield _step_heading(index, plain_text(step.title), entry.was_shown)
            yield Text("\n".join(lines))


def _step_heading(index: int, title: str, was_shown: bool) -> Text:
    heading = f"Step {index + 1}. {title}" if title else f"Step {index + 1}"
    return Text(f"{heading} (used “Show me”)" if was_shown else heading, "strong")


def _question(text: str, lesson: Lesson, index: int, work: Work) -> str:
    """With the figures that the project had when the step was done."""
    with suppress(LabError):
        text = filled_in(Measures(work_at_step(lesson, index, work)), text)
    return f"Question: {plain_text(text)}"
