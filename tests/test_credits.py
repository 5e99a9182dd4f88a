"""The credits, the dependencies and the licence texts must agree."""

import re
import tomllib
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labapp.data.samples import SAMPLES

ROOT = Path(__file__).parents[1]
CREDITS = (ROOT / "resources" / "credits.md").read_text("utf-8")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
DIRECT = [Requirement(each).name for each in PROJECT["project"]["dependencies"]]


def texts_named_in(words):
    names = re.findall(r"`([^`]+\.txt)`", words)
    return {ROOT / (name if "/" in name else f"resources/licences/{name}") for name in names}


TEXTS_OF = {
    canonicalize_name(name): texts_named_in(entry)
    for entry in re.findall(r"^- .+(?:\n  .+)*", CREDITS, re.M)
    for name in re.findall(r"\*\*(.+?)\*\*", entry)
}


def faults(libraries):
    for name in map(canonicalize_name, libraries):
        own = (each for each in distribution(name).files if each.parts[0].endswith(".dist-info"))
        if name not in TEXTS_OF:
            yield f"{name} is not credited"
        elif not TEXTS_OF[name] and not any(re.match("LICEN[CS]E", each.name) for each in own):
            yield f"{name} brings no licence text, and its credit names none"


def test_the_texts_that_ship_are_those_that_the_credits_name():
    shipped = {*ROOT.glob("resources/*/*.txt"), *ROOT.glob("sample_data/licences/*")}
    assert texts_named_in(CREDITS) == shipped
    assert all(path.stat().st_size > 1000 for path in shipped)


def test_every_dependency_has_a_credit_and_a_text():
    assert list(faults(DIRECT)) == []


@pytest.mark.parametrize("name", ["Inter", "STIX Two Math", "DejaVu Sans", "ICU", "Qt", "Python"])
def test_what_has_no_package_of_its_own_has_a_text(name):
    assert TEXTS_OF[canonicalize_name(name)]


def test_every_creative_commons_licence_of_the_samples_has_a_text():
    words = (ROOT / "sample_data" / "README.md").read_text("utf-8")
    words += " ".join(sample.credit for sample in SAMPLES.values())
    licences = {
        each.replace(" ", "-") for each in re.findall(r"CC0|CC BY(?:-SA)?(?: \d\.\d)?", words)
    }
    assert licences and all(f"`{each}" in CREDITS for each in licences)


@pytest.mark.slow  # it is quick, but what the libraries need changes with their versions
def test_so_has_every_library_that_the_dependencies_bring():
    libraries = list(DIRECT)
    for name in libraries:
        for needed in map(Requirement, distribution(name).requires or []):
            is_needed = not needed.marker or needed.marker.evaluate({"extra": ""})
            if is_needed and needed.name not in libraries:
                libraries.append(needed.name)
    assert list(faults(libraries)) == []
