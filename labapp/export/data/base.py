"""What the export needs from each kind of data."""

from collections.abc import Callable
from typing import Any, NamedTuple

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array
from labapp.engine.graph import OUTPUT
from labapp.export.excerpt import excerpt
from labapp.export.listing import Companions, Operators, Section, literal
from labapp.export.tasks.base import TaskCode

PREPARING, EXAMPLES = "Preparing the input", "The examples"
BORROWED = '"""How Layer Lab prepares its input. This is a copy of its own code."""\n\n'


class DataCode(NamedTuple):
    # Defines `encode`. An ONNX model has no companions, so its code holds everything itself.
    preparation: Callable[[Any, TaskCode, Companions | None], Section]
    # Defines `load(part)`, which gives X and the answers, and `varied(X)` if there is augmentation.
    examples: Callable[[Any, TaskCode, Companions], Section]
    answering: Callable[[Any, TaskCode], Section]  # for raw input, with the program's `predict`
    recipe: str  # the preparation in words, for an ONNX model
    records: Callable[[Any, TaskCode], dict[str, Any]]  # its settings, beyond the encoder's
    torch_batch: str = "torch.tensor(X)"
    has_bare_indices: bool = False  # whether a sequence is (batch, T), with no axis of indices
    each_epoch: Callable[[Any], str] = lambda dataset: ""  # code that renews X and the answers
    demonstration: Callable[[Any], str] = lambda dataset: ""  # code that ends a program
    onnx_inputs: Callable[[Any, Operators], str] = lambda dataset, op: "X"  # from the model's X


def answering_with(
    entry_point: str, as_input: Callable[[Any], str] = lambda dataset: ""
) -> Callable[[Dataset, TaskCode], Section]:
    """`entry_point` answers for one raw input. In it, {task} is the TaskCode.

    `as_input` gives the code that turns one reconstruction back into raw input.
    """

    def answering(dataset: Dataset, task: TaskCode) -> Section:
        noun = dataset.noun
        section = Section("Answering", f"Call predict_{noun} with a {noun} of yours.")
        section.add(task.constants)
        decode = f"def decode(Y):\n    return {task.decoded}"
        section.block(as_input(dataset) if task.reconstructs else decode, OUTPUT)
        section.block(entry_point.format(task=task))
        return section

    return answering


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
