"""Checks to offer a teacher, from what changed in a step."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from labapp.data.samples import sample_of
from labapp.engine.settings import Control
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.bounds import safe_bound, with_other_seeds
from labapp.teaching.lessons.checks import check
from labapp.teaching.lessons.hand_sentences import changed_weights, is_same_example
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.settings import Absent, named_settings
from labapp.teaching.lessons.subjects import Subject, number, score_words, subjects, when_trained

__all__ = ["Offer", "Subject", "offered_checks", "subjects"]

MOST_TICKED = 3  # of the edits; the run and its score come on top
MOST_WEIGHTS = 12
LONGEST_TYPED = 6  # characters; a longer weight came from a drag or an update


class Offer(NamedTuple):
    subject: Subject  # with the verbs and values to choose from
    verb: str
    value: str
    is_ticked: bool = False

    @property
    def sentence(self) -> str:
        return f"{self.subject.words} {self.verb} {self.value}"


def offered_checks(before: Work, after: Work) -> list[Offer]:
    """Each holds after the step, and the ticked ones, which come first, fail before it.

    It scores networks, and may train some: ask in a job.
    """
    return _Step(before, after).offers()


def _holds(measures: Measures, offer: Offer) -> bool:
    try:
        return check(measures, offer.sentence).passed
    except LabError:
        return False


class _Step:
    def __init__(self, before: Work, after: Work) -> None:
        self.before, self.after = before, after
        self.old, self.new = Measures(before), Measures(after)
        self.subjects = {each.words: each for each in subjects(after)}
        end, start = after.checkpoint, before.checkpoint
        self.is_trained = bool(end and end.step and not (start and start.history is end.history))

    def offers(self) -> list[Offer]:
        edits = [each for each in self._edits() if self._tells_apart(each)]
        ticked = [each for each in edits if each.is_ticked][:MOST_TICKED]
        edits = [each._replace(is_ticked=each in ticked) for each in edits]
        if self.is_trained and ticked and self.old.state() == self.new.state() == "finished":
            # "Finished" held already, so the edit alone would pass the step without any training.
            last = ticked[-1]
            trained = last._replace(subject=when_trained(last.subject, last.value), verb="is")
            if self._tells_apart(trained):
                edits[edits.index(last)] = last._replace(is_ticked=False)
                edits.append(trained)
        by_hand = [each for each in self._by_hand() if self._tells_apart(each)]
        is_alone = not any(each.is_ticked for each in (*edits, *by_hand))
        offers = [
            each._replace(is_ticked=each.is_ticked and not _holds(self.old, each))
            for each in (*edits, *by_hand, *self._run(is_alone), *self._scores())
            if _holds(self.new, each)
        ]
        once: dict[str, Offer] = {}
        for each in sorted(offers, key=lambda each: not each.is_ticked):
            once.setdefault(each.sentence, each)
        return list(once.values())

    def _tells_apart(self, offer: Offer) -> bool:
        return _holds(self.new, offer) and not _holds(self.old, offer)

    def _as_now(self, words: str, is_ticked: bool, verb: str = "is") -> Iterator[Offer]:
        with suppress(LabError):
            if subject := self.subjects.get(words):
                value = self.new.value(words)
                text = value if isinstance(value, str) else Control().text(value)
                if not subject.is_number and text not in subject.values:
                    subject = subject._replace(values=(*subject.values, text))
                yield Offer(subject, verb, text, is_ticked)

    def _edits(self) -> Iterator[Offer]:
        """What only came along with new data or a template is offered, but not ticked."""
        after, base = self.after, self.before
        yield from self._as_now("data", True)
        with suppress(LabError):
            if base.dataset.name != after.dataset.name and (s := sample_of(after.project.data)):
                base = act(base, f"open {s.name}")
        is_other_data = base.dataset.name != after.dataset.name
        settings, was = named_settings(after), Measures(base)
        counts = [each.words for each in self.subjects.values() if each.group == "Layer counts"]
        counts = [words for words in counts if was.value(words) != self.new.value(words)]
        changed = _changed_settings(base, after)
        is_other_kind = base.project.data.kind != after.project.data.kind and not is_other_data
        is_new_task = is_other_kind or ("task" in changed and "target" not in changed)
        yield from self._as_now("kind of data", is_other_kind)
        given = after.project.suggested or {}
        is_other_design = given != (base.project.suggested or {})
        of_layers = len(counts) + sum(bool(settings[words].layer_id) for words in changed)
        is_template = self.new.template() != "none" and (is_other_design or of_layers > 3)
        is_own = not (is_template or is_new_task or is_other_data or "target" in changed)
        if self.new.template() != "none":
            has_changed = was.template() != self.new.template()
            yield from self._as_now("template", is_template and has_changed and not is_new_task)
        for words in counts:
            is_told = words == "Dense layers" and "hidden layers" in counts
            is_told |= words == "hidden layers" and "Dense layers" not in counts
            yield from self._as_now(words, is_own and not is_told and bool(after.plan))
        for words, setting in settings.items():
            if setting.layer_id:
                is_chosen = is_own
            elif setting.path == ("training",):
                is_chosen = (
                    not is_other_design or (setting.name, setting.value) not in given.items()
                )
            else:
                is_chosen = setting.name not in ("features", "column") and not is_other_data
                is_chosen &= (setting.name == "task") == is_new_task
            if words in changed:
                yield from self._as_now(words, is_chosen)
        is_same_aim = base is self.before and not (is_other_data or {"target", "task"} & changed)
        for words, subject in self.subjects.items():
            is_of_columns = subject.group == "Columns" or words == "formulas"
            if subject.group == "Switches" or (is_of_columns and is_same_aim and not is_new_task):
                with suppress(LabError):  # a new formula's column has nothing to compare with
                    if self.old.value(words) != self.new.value(words):
                        yield from self._as_now(words, True)
        if after.project.policy.has_threshold:
            is_typed = after.project.threshold_source == "held_out"
            yield from self._as_now("threshold", is_typed)
        if after.analysis.parameters != self.before.analysis.parameters:
            grew = after.analysis.parameters > self.before.analysis.parameters
            yield from self._as_now("parameters", False, "at least" if grew else "at most")

    def _by_hand(self) -> Iterator[Offer]:
        after, end = self.after, self.after.checkpoint
        is_updated = False
        if end and end.by_hand and not self.is_trained:
            is_same = after.project.graph == self.before.project.graph
            weights = changed_weights(
                self.before if is_same else after.reset(), after, MOST_WEIGHTS
            )
            is_updated = weights is None or any(len(text) > LONGEST_TYPED for _, text in weights)
            for words, text in weights or ():
                yield Offer(number(after, words, "Weights"), "is", text, not is_updated)
        example, old = self.new.example, self.old.example
        is_chosen = not is_same_example(example, old)
        if after.dataset is not self.before.dataset:
            is_chosen &= not is_same_example(example, after.dataset.first_example(old))
        if is_chosen:  # a row that the teacher could learn from may be held out for a student
            yield from self._as_now("example", not is_updated or example.row is None)
            yield from self._as_now("true answer", example.row is None)
        if is_updated:
            yield from self._as_now("run", not is_chosen or example.row is not None)
        # A number that a network has learned is another one with each seed.
        is_typed = end and end.by_hand and not end.step
        if is_typed or (is_chosen and after.dataset.classes):
            yield from self._as_now("prediction", False)

    def _run(self, is_alone: bool) -> Iterator[Offer]:
        old, new = self.old.state(), self.new.state()
        if self.is_trained:
            yield from self._as_now("run", new != "paused")
            end = self.new.checkpoint
            words = "steps trained" if end.position or not end.epoch else "epochs trained"
            if not end.ending:  # an early end comes at another moment with another seed
                is_back = self.after.is_rewound
                is_needed = new == "paused" or (old == "finished" and is_alone)
                yield from self._as_now(words, is_needed, "at most" if is_back else "at least")
        elif old == "broken" != new:
            yield Offer(self.subjects["run"], "is not", "broken", True)
        elif old != new:
            yield from self._as_now("run", is_alone)

    def _scores(self) -> Iterator[Offer]:
        after, end = self.after, self.after.checkpoint
        if not end or end.is_fresh or end is self.before.checkpoint or end.ending == "diverged":
            return
        tried = [self.new, *map(Measures, with_other_seeds(after))]
        untrained, metric, is_first = Measures(after.reset()), after.task.metric, True
        classes = after.dataset.classes
        chance = 1 / len(classes) + 0.05 if classes and "accuracy" in metric.key else 0
        for part in ("held-out", "training"):
            subject = self.subjects.get(score_words(after, part, metric) or "")
            if subject is None:
                continue
            try:
                estimates = [metric.estimate(m.predictions(part.replace("-", " "))) for m in tried]
            except Absent:  # another student's split may hold nothing out
                continue
            for is_floor in (metric.higher_is_better, not metric.higher_is_better):
                bound = safe_bound(metric, estimates, is_floor)
                if bound is None or not subject.low < bound < subject.high:
                    continue
                text = f"{bound:.0%}" if subject.is_percent else Control().text(bound)
                offer = Offer(subject, "at least" if is_floor else "at most", text)
                if is_floor == metric.higher_is_better:
                    is_earned = not _holds(untrained, offer) and (not is_floor or bound > chance)
                    if self.is_trained or is_earned:
                        yield offer._replace(is_ticked=is_first and is_earned and self.is_trained)
                elif not _holds(self.old, offer):  # the step shows how to make it worse
                    yield offer
            is_first = False


def _changed_settings(before: Work, after: Work) -> set[str]:
    """A layer is compared with itself, since adding one renumbers the others."""
    old = {(s.layer_id, s.path, s.name): s.value for s in named_settings(before).values()}
    changed = set()
    for words, setting in named_settings(after).items():
        usual = type(setting.owner).model_fields[setting.name].default
        if old.get((setting.layer_id, setting.path, setting.name), usual) != setting.value:
            changed.add(words)
    return changed
