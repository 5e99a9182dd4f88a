import re

import pytest

from labapp.engine.layers import LAYER_KINDS
from labapp.engine.settings import Settings
from labapp.shipped import shipped
from labapp.teaching import manual

FOLDER = shipped("resources", "manual")


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]


def test_every_layer_and_setting_has_its_sentence_on_the_page():
    page = " ".join(manual.page(manual.REFERENCE).replace("&#124;", "|").split())
    sentences = {kind.title: kind.__doc__ for kind in LAYER_KINDS} | {
        f"{kind.__name__}.{name}": kind.model_fields[name].description
        for kind in descendants(Settings)
        if kind.__module__.startswith("labapp")
        for name in kind.controls()
    }
    lacking = [
        name for name, text in sentences.items() if " ".join((text or "¿").split()) not in page
    ]
    assert not lacking


def test_the_contents_list_every_page():
    assert {*manual.topics(), "README"} == {path.stem for path in FOLDER.glob("*.md")}


@pytest.mark.parametrize("name", [path.stem for path in FOLDER.glob("*.md")])
def test_every_link_resolves(name):
    prose = re.sub(r"```.*?```|`.*?`", "", manual.page(name), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        assert (FOLDER / file).exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", manual.page(file[:-3] or name), re.M)
            assert anchor in map(manual.anchor, headings)
