"""A program as sections of lines, each of which knows the cards that it came from.

A user's text enters a program only through `literal`: never as a name, a comment or prose.
"""

import ast
import io
import json
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from labapp.errors import LabError

WIDTH = 92
T = TypeVar("T")
Operators = Callable[..., str]  # adds an ONNX operator to a model, and gives its output's name
IMPORTS = (
    {name: f"import {name}" for name in ("copy", "csv", "itertools", "json", "math", "runpy")}
    | {"unicodedata": "import unicodedata"}
    | {"Path": "from pathlib import Path", "SimpleNamespace": "from types import SimpleNamespace"},
    {
        "np": "import numpy as np",
        "onnxruntime": "import onnxruntime",
        "torch": "import torch",
        "F": "import torch.nn.functional as F",
        "nn": "from torch import nn",
        "rnn": "from torch.nn.utils import rnn",
    },
)


class Line(NamedTuple):
    text: str
    layer_ids: tuple[str, ...] = ()  # several, if the cards share a function or a class


def mapped(table: Mapping[Any, T], key: object, what: str, to: str = "") -> T:
    if key not in table:
        raise LabError(
            f"{what} cannot be exported{to and f' to {to}'}: the lab has no code for it."
        )
    return table[key]


def literal(value: object) -> str:
    """Python source for plain data, on one line whatever its text holds."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, str) and '"' not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value)


@dataclass
class Section:
    """A heading in a script, and a cell in a notebook."""

    title: str
    prose: str = ""
    lines: list[Line] = field(default_factory=list)

    def add(self, code: str, cards: str | Sequence[str] = (), depth: int = 0) -> None:
        """`depth` counts the levels of indentation. No code adds no line."""
        code = textwrap.indent(textwrap.dedent(code).strip("\n"), "    " * depth)
        ids = (cards,) if isinstance(cards, str) else tuple(cards)
        self.lines += [Line(text, ids) for text in code.split("\n") if code]

    def block(self, code: str, cards: str | Sequence[str] = (), depth: int = 0) -> None:
        """Adds code after a gap."""
        if code and self.lines:
            self.lines.append(Line(""))
        self.add(code, cards, depth)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


@dataclass
class Companions:
    """The files that lie beside a program. Their contents are made only if it is exported."""

    stem: str
    makers: dict[str, Callable[[], bytes]] = field(default_factory=dict)

    def path(self, ending: str, make: Callable[[], bytes]) -> str:
        """Asks for a file, and returns the code that finds it."""
        name = f"{self.stem}-{ending}"
        self.makers[name] = make
        return f"HERE / {literal(name)}"


def npz(arrays: Mapping[str, Any]) -> bytes:
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def stored(value: object, ending: str, companions: Companions | None) -> str:
    """The code that gives a large value, from a file if there can be one."""
    if companions is None:
        return literal(value)
    path = companions.path(ending, lambda: json.dumps(value, indent=0).encode())
    return f"json.loads(({path}).read_text())"


@dataclass(frozen=True)
class Program:
    title: str
    prose: str
    sections: list[Section]
    companions: Companions

    def script_lines(self) -> list[Line]:
        lines = [Line(f'"""{self.title}'), Line(""), *map(Line, textwrap.wrap(self.prose, WIDTH))]
        lines += [Line('"""'), Line(""), *self._opening("Path(__file__).parent").lines]
        for section in self.sections:
            lines += [Line(""), Line(""), Line(f"# ---- {section.title} ".ljust(WIDTH, "-"))]
            lines += [Line(f"# {each}") for each in textwrap.wrap(section.prose, WIDTH - 2)]
            lines += [Line(""), *section.lines]
        return lines

    def script(self) -> str:
        return "".join(f"{line.text}\n" for line in self.script_lines())

    def notebook(self) -> str:
        cells = [
            ("markdown", f"# {self.title}\n\n{self.prose}"),
            ("code", self._opening("Path()").text),
        ]
        for section in self.sections:
            cells += [
                ("markdown", f"## {section.title}\n\n{section.prose}"),
                ("code", section.text),
            ]
        unrun: dict[str, object] = {"execution_count": None, "outputs": []}
        notebook = {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": {
                "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
            },
            "cells": [
                {"cell_type": kind, "id": f"cell-{index}", "metadata": {}, "source": source}
                | (unrun if kind == "code" else {})
                for index, (kind, source) in enumerate(cells)
            ],
        }
        return json.dumps(notebook, indent=1) + "\n"

    def _opening(self, folder: str) -> Section:
        """Imports what the sections use, and no more."""
        names = _names_in(section.text for section in self.sections)
        if "HERE" in names:
            names.add("Path")
        opening = Section("")
        for group in IMPORTS:
            opening.block("\n".join(line for name, line in group.items() if name in names))
        if "HERE" in names:
            opening.block(f"HERE = {folder}  # where the exported files lie")
        return opening


def _names_in(sources: Iterable[str]) -> set[str]:
    nodes = (node for source in sources for node in ast.walk(ast.parse(source)))
    return {node.id for node in nodes if isinstance(node, ast.Name)}
