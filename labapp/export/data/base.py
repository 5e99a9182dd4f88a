"""What the export needs from each kind of data."""

from collections.abc import Callable
from typing import Any, NamedTuple

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array
from labapp.export.excerpt import excerpt
from labapp.export.listing import Companions, Section, literal
from labapp.export.tasks.base import TaskCode

PREPARING, EXAMPLES = "Preparing the input", "The examples"
BORROWED = '"""How Layer Lab prepares its input. This is a copy of its own code."""\n\n'


class DataCode(NamedTuple):
    # Defines `encode`. An ONNX model has no companions, so its code holds everything itself.
    preparation: Callable[[Any, TaskCode, Companions | None], Section]
    # Defines `load(part)`, which gives X and the answers, and `varied(X)` if there is augmentation.
    examples: Callable[[Any, TaskCode, Companions], Section]
    entry_point: str  # answers for one raw input; {task} is the TaskCode
    recipe: str  # the preparation in words, for an ONNX model
    records: Callable[[Any, TaskCode], dict[str, Any]]  # its settings, beyond the encoder's
    torch_batch: str = "torch.tensor(X)"


def parts(dataset: Dataset) -> dict[str, Array]:
    """Sealed rows never leave the lab."""
    split = dataset.split
    named = {"train": split.train, "validation": split.validation, "held out": split.held_out}
    return {name: rows for name, rows in named.items() if len(rows)}


def borrow(
    section: Section,
    companions: Companions | None,
    functions: list[Callable[..., object]],
    constants: dict[str, object] | None = None,
) -> None:
    """Copies the lab's own functions, into a file beside the program if there can be one."""
    constants = constants or {}

    def code() -> str:
        lines = (f"\n\n{name} = {literal(value)}\n" for name, value in constants.items())
        return excerpt(functions) + "".join(lines)

    if companions is None:
        section.add(code())
        return
    path = companions.path("reading.py", lambda: (BORROWED + code()).encode())
    section.add(f"lab = runpy.run_path(str({path}))  # the lab's own functions")
    for name in [*(each.__name__ for each in functions), *constants]:
        section.add(f'{name} = lab["{name}"]')
