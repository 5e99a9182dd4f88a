"""The actions that edit the canvas."""

from collections.abc import Callable

from labapp.engine.graph import INPUT, OUTPUT, Wire
from labapp.errors import LabError
from labapp.project import editing
from labapp.project.work import Work
from labapp.teaching.lessons.names import kind_named, template_named
from labapp.teaching.lessons.settings import Absent, layer_named, not_understood


def _card(work: Work, words: str) -> str:
    found = layer_named(work, words)
    if found is None or found[1]:
        raise not_understood(work, words, "a setting or a layer")
    return found[0]


def _add(work: Work, title: str, after: str | None) -> Work:
    layer, follows = kind_named(title).model_validate({}), _card(work, after) if after else None
    return work.edited(editing.insert_after(work.project, layer, follows)[0])


def _add_unwired(work: Work, title: str) -> Work:
    below = max(y for _, y in work.project.card_positions().values()) + 1
    layer = kind_named(title).model_validate({})
    return work.edited(editing.place(work.project, layer, (1, below))[0])


def _remove(work: Work, words: str) -> Work:
    if (id := _card(work, words)) in (INPUT, OUTPUT):
        raise LabError("The Input and the Output cannot be removed.")
    return work.edited(editing.delete(work.project, [id]))


def _wire(work: Work, source: str, target: str) -> Work:
    wire = Wire(_card(work, source), _card(work, target))
    return work.edited(editing.connect(work.project, wire))


def _unwire(work: Work, source: str, target: str) -> Work:
    wire = Wire(_card(work, source), _card(work, target))
    return work.edited(editing.delete(work.project, [], [wire]))


def _unpack(work: Work, words: str) -> Work:
    stage = work.analysis.stages.get(_card(work, words))
    if stage is None or not stage.parts:
        raise Absent(f"{words} has no layers to unpack.")
    return work.edited(editing.unpack(work.project, stage))


NETWORK_ACTIONS: dict[str, Callable[..., Work]] = {
    r"use template (.+)": lambda work, words: work.with_template(template_named(words)),
    r"add (.+) unwired": _add_unwired,
    r"add (.+?)(?: after (.+))?": _add,
    r"remove (.+)": _remove,
    r"wire (.+) to (.+)": _wire,
    r"unwire (.+) from (.+)": _unwire,
    r"unpack (.+)": _unpack,
    r"empty the canvas": lambda work: work.edited(editing.clear(work.project)),
}
