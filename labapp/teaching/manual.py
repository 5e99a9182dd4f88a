"""The manual's pages as Markdown. The list of layers and settings comes from their declarations."""

import inspect
import re

from labapp.data.pictures.augment import Augmentation
from labapp.data.pictures.choice import PictureChoice
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.series.choice import SeriesChoice
from labapp.data.split import SplitChoice
from labapp.data.tables.by_hand import ByHand
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.generated import Recipe
from labapp.data.text.choice import TextChoice
from labapp.engine.layers import LAYER_KINDS
from labapp.engine.settings import Settings
from labapp.project.project import Project
from labapp.shipped import shipped
from labapp.tasks.writing import Sampling
from labapp.training.settings import TrainingSettings

REFERENCE = "layers-and-settings"
OTHER_SETTINGS: dict[str, type[Settings]] = {
    "Training": TrainingSettings,
    "Project": Project,
    "Split": SplitChoice,
    "Tables": TableChoice,
    "Generated data": Recipe,
    "By hand": ByHand,
    "Pictures": PictureChoice,
    "Augmentation": Augmentation,
    "Sentences": SentenceChoice,
    "Forecasts": SeriesChoice,
    "Texts": TextChoice,
    "Writing": Sampling,
}


def contents() -> dict[str, dict[str, str]]:
    """Under each heading of the contents, its pages' titles by their names."""
    parts = (part.split("\n", 1) for part in page("README").split("\n## ")[1:])
    return {
        heading: {name: title for title, name in re.findall(r"\[(.+?)\]\((.+?)\.md\)", links)}
        for heading, links in parts
    }


def topics() -> dict[str, str]:
    return {name: title for part in contents().values() for name, title in part.items()}


def page(name: str) -> str:
    written = shipped("resources", "manual", f"{name}.md").read_text("utf-8")
    return f"{written}\n{_declarations()}" if name == REFERENCE else written


def anchor(heading: str) -> str:
    """What follows # in a link to this heading."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def _declarations() -> str:
    parts = ["## Layers"]
    for kind in LAYER_KINDS:
        parts += [f"### {kind.title}", inspect.cleandoc(kind.__doc__ or ""), _table(kind)]
    parts.append("## Other settings")
    for title, settings in OTHER_SETTINGS.items():
        parts += [f"### {title}", _table(settings)]
    return "\n\n".join(parts)


def _table(settings: type[Settings]) -> str:
    rows = []
    for name in settings.controls():
        declared, control = settings.model_fields[name], settings.control_of(name)
        choices = [*control.labels.values(), *(["a number"] if control.suggestions else [])]
        cells = (settings.title_of(name), declared.description or "", ", ".join(choices))
        rows.append(f"| {cells[0]} | {cells[1].replace('|', '&#124;')} | {cells[2]} |")
    return (
        "\n".join(["| setting | what it does | values |", "|---|---|---|", *rows]) if rows else ""
    )
