"""Finds a sample, a template or a kind of layer by the name that a menu gives it."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from labapp.data.samples import SAMPLES
from labapp.engine.layers import LAYER_KINDS, Layer
from labapp.errors import LabError
from labapp.project.templates import TEMPLATES
from labapp.words import plain


def did_you_mean(words: str, known: Iterable[str], closeness: float = 0.7) -> str:
    """A sentence to add to an error, with a space before it. Empty if nothing is close."""
    names = {plain(each): each for each in reversed(list(known))}
    close = get_close_matches(plain(words), names, 1, closeness)
    return f" Did you mean “{names[close[0]]}”?" if close else ""


def one_of(noun: str, words: str, names: Mapping[str, tuple[str, ...]]) -> str:
    """The key that has these words among its names. Errors list the first name of each."""
    for key, each in names.items():
        if plain(words) in map(plain, each):
            return key
    hint = did_you_mean(words, (name for each in names.values() for name in each))
    hint = hint or f" There are: {'; '.join(each[0] for each in names.values())}."
    raise LabError(f"There is no {noun} “{words}”.{hint}")


def sample_named(words: str) -> str:
    return one_of("sample", words, {key: (each.title, key) for key, each in SAMPLES.items()})


def template_title(key: str) -> str:
    """The first part of its entry in the menu."""
    return TEMPLATES[key].title.partition(":")[0]


def template_named(words: str) -> str:
    names = {key: (template_title(key), each.title, key) for key, each in TEMPLATES.items()}
    return one_of("template", words, names)


def shown_name(measure: str, value: str) -> str:
    """A sample goes by its title on the screen."""
    return SAMPLES[value].title if measure == "data" and value in SAMPLES else value


def other_names(measure: str, value: str) -> set[str]:
    """All that a check may call this value, in plain form."""
    names = [value, shown_name(measure, value)]
    if measure == "template":
        for key, each in TEMPLATES.items():
            names += [key, each.title] if template_title(key) == value else []
    return set(map(plain, names))


def titles_of(kind: type[Layer]) -> tuple[str, ...]:
    """A card says "One-hot characters" where the data has no words."""
    reworded = (kind.title.replace("words", noun) for noun in ("characters", "tokens", "steps"))
    return tuple(dict.fromkeys(filter(None, (kind.title, kind.short_title, *reworded))))


def kind_named(words: str) -> type[Layer]:
    kinds = {kind.title: kind for kind in LAYER_KINDS if kind.group}
    names = {title: titles_of(kind) for title, kind in kinds.items()}
    return kinds[one_of("kind of layer called", words, names)]
