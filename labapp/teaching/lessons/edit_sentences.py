"""Finds the sentences that turn one project into another. Each is tried before it is kept."""

from collections import Counter
from collections.abc import Callable, Iterator

from labapp.data.series.choice import SeriesChoice
from labapp.data.tables.choice import TableChoice
from labapp.engine.settings import Control
from labapp.errors import LabError
from labapp.project.settings import Setting, settings_of
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.settings import layer_names, named_settings
from labapp.words import listed

MOST_ROLES = 3  # more changes of role than this are said as one list of features
FOLLOW_FROM_OTHERS = ("sealed_rows", "threshold", "threshold_source")
# Each of these changes others with it, so they go first.
FIRST = ("inputs", "classes", "target", "task", "more_targets", "time", "unit", "by_line", "method")


class Replay:
    """A project, and the sentences that have led to it."""

    def __init__(self, work: Work) -> None:
        self.work, self.said = work, list[str]()

    def say(self, sentence: str) -> bool:
        """Whether it could be done."""
        try:
            self.work = act(self.work, sentence)
        except LabError:
            return False
        self.said.append(sentence)
        return True

    def approach(self, wanted: Work, next_sentences: Callable[[Work, Work], Iterator[str]]) -> None:
        """One setting can move another, so what still differs is worked out after each sentence."""
        tries = Counter[str]()
        while True:
            for sentence in next_sentences(self.work, wanted):
                before = self.work
                if tries[sentence] < 2 and self.say(sentence):
                    tries[sentence] += 1
                    if self.work.project != before.project:
                        break
                    self.work, self.said = before, self.said[:-1]
            else:
                return


def _differing(work: Work, wanted: Work, is_meant: Callable[[Setting], bool]) -> Iterator[str]:
    now = named_settings(work)
    settings = sorted(
        named_settings(wanted).items(),
        key=lambda each: (*FIRST, each[1].name).index(each[1].name),
    )
    for words, setting in settings:
        if is_meant(setting) and words in now and now[words].text != setting.text:
            yield f"set {words} to {setting.text or 'None'}"


def data_sentences(work: Work, wanted: Work) -> Iterator[str]:
    old, new = work.project.data, wanted.project.data
    if isinstance(new, SeriesChoice) != isinstance(old, SeriesChoice):
        task = "forecast" if isinstance(new, SeriesChoice) else getattr(new, "task", "")
        yield f"set task to {task}"
    if isinstance(old, TableChoice) and isinstance(new, TableChoice):
        yield from _formulas(old, new)
        yield from _corrections(old, new)
    yield from _differing(work, wanted, lambda s: "data" in s.path and s.name != "features")
    if isinstance(old, TableChoice) and isinstance(new, TableChoice):
        yield from _roles(old, new)
        for formula in reversed(old.formulas):
            if not new.formula_of(formula.name):
                yield f"remove formula {formula.name}"


def _formulas(old: TableChoice, new: TableChoice) -> Iterator[str]:
    for was, formula in zip(old.formulas, new.formulas, strict=False):
        if was.text == formula.text and not new.formula_of(was.name):
            yield f"rename formula {was.name} to {formula.name}"
    for formula in new.formulas:
        if (text := old.formula_of(formula.name)).split() != formula.text.split():
            yield f"{'change' if text else 'add'} formula {formula}"


def _corrections(old: TableChoice, new: TableChoice) -> Iterator[str]:
    for name, values in new.missing_values.items():
        for value in values:
            if value not in old.missing_values.get(name, ()):
                yield f"treat {Control().text(value)} in {name} as missing"
    for name in old.types | new.types:
        if old.types.get(name) != new.types.get(name):
            yield f"set type of {name} to {new.types.get(name, 'as read')}"
    for name in old.fills | new.fills:
        if old.fills.get(name) != (fill := new.fills.get(name)):
            text = Control().text(fill) if isinstance(fill, float) else f"the {fill or 'usual'}"
            yield f"fill gaps in {name} with {text}"


def _roles(old: TableChoice, new: TableChoice) -> Iterator[str]:
    roles = [f"set role of {n} to feature" for n in new.features if n not in old.features]
    roles += [f"set role of {n} to ignored" for n in old.features if n not in new.features]
    every = [f"set features to {', '.join(new.features) or 'None'}"]
    if old.features != new.features:
        yield from every + roles if len(roles) > MOST_ROLES else roles + every


def run_sentences(work: Work, wanted: Work) -> Iterator[str]:
    """For the training settings and the seed."""
    return _differing(work, wanted, lambda s: not s.layer_id and "data" not in s.path)


def layer_sentences(work: Work, wanted: Work) -> Iterator[str]:
    yield from _differing(work, wanted, lambda setting: bool(setting.layer_id))
    layers = {name: work.project.graph.layers[id] for id, name in layer_names(work).items()}
    for id, name in layer_names(wanted).items():
        layer = wanted.project.graph.layers[id]
        old, new = (set(getattr(each, "off", ())) for each in (layers.get(name), layer))
        noun = "head" if hasattr(layer, "heads") else "unit"
        for place in sorted(old ^ new):
            yield f"set {name} {noun} {place + 1} to {'off' if place in new else 'on'}"


def wiring(work: Work) -> dict[str, list[str]]:
    names, graph = layer_names(work), work.project.graph
    return {name: [names[each] for each in graph.sources(id)] for id, name in names.items()}


def rebuild(replay: Replay, wanted: Work, afresh: bool) -> None:
    """Removes, adds and wires cards. One that has the same id in both is the same card."""
    goal = wanted.project.graph

    def name(id: str) -> str:
        return layer_names(replay.work)[id]

    if afresh or (len(goal.layers) == 2 and not goal.wires):
        replay.say("empty the canvas")
    for id in list(replay.work.project.graph.layers):
        if id not in goal.layers:
            is_unpacked = any(each.startswith(f"{id}_") for each in goal.layers)
            if not (is_unpacked and replay.say(f"unpack {name(id)}")):
                replay.say(f"remove {name(id)}")
    for id in list(replay.work.project.graph.layers):  # parts of what was just unpacked
        if id not in goal.layers:
            replay.say(f"remove {name(id)}")
    ids = {id: id for id in replay.work.project.graph.layers}  # from the wanted graph's
    in_line = [] if afresh else [id for id in wanted.analysis.used if goal.sources(id)]
    for id in dict.fromkeys([*in_line, *goal.layers]):
        if id not in ids:
            had = set(replay.work.project.graph.layers)
            source = ids.get(goal.sources(id)[0]) if id in in_line else None
            where = f"after {name(source)}" if source else "unwired"
            if not replay.say(f"add {goal.layers[id].title} {where}"):
                return
            (ids[id],) = set(replay.work.project.graph.layers) - had
    for id in goal.order():  # all that feeds a card is right by then, so no wire makes a loop
        sources = [ids[each] for each in goal.sources(id)]
        now = replay.work.project.graph.sources(ids[id])
        kept = next((k for k, each in enumerate(now) if [each] != sources[k : k + 1]), len(now))
        is_replaced = goal.layers[id].max_inputs == 1 and sources
        for source in () if is_replaced else now[kept:]:
            replay.say(f"unwire {name(source)} from {name(ids[id])}")
        for source in sources[kept:]:
            replay.say(f"wire {name(source)} to {name(ids[id])}")


def differences(work: Work, wanted: Work) -> list[str]:
    """What is not the same in the two projects, leaving aside where the cards lie."""
    found = [] if wiring(work) == wiring(wanted) else ["the wiring"]
    if work.dataset.name != wanted.dataset.name:
        found.append("the data")
    old, new = (
        {
            (each.layer_name, each.path, each.name): each
            for each in settings_of(side.project, layer_names(side))
            if each.name not in FOLLOW_FROM_OTHERS
        }
        for side in (work, wanted)
    )
    for key, setting in new.items():
        if key in old and not _is_same(old[key], setting):
            found.append(f"“{setting.title}”")
    if work.project.borrowed != wanted.project.borrowed:
        found.append("the layers that were brought in from another project")
    return found


def _is_same(one: Setting, other: Setting) -> bool:
    return one.value == other.value or one.text.split() == other.text.split()


def cannot_change(names: list[str]) -> list[str]:
    return [f"Show me cannot repeat the change to {listed(names)}."] if names else []
