"""What an export needs to know about a task."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from labapp.engine.arrays import Array
from labapp.export.listing import Operators


class TaskCode(NamedTuple):
    """Each string is Python code, except where it says otherwise."""

    score: str  # prints it, where {} names the rows
    onnx_name: str  # of the model's output
    onnx_axes: list[str | int]  # after the batch's
    # The next five are for data whose answers are kept beside its inputs.
    constants: str = ""
    decoded: str = ""  # from Y
    answer: str = ""  # of one raw input, from its Y
    written: Callable[[Array], list[Any]] = list  # these rows' answers, for the file of examples
    answers: str = ""  # read back from `rows`, where {} is one row's written answer
    onnx_decoded: Callable[[Operators, str], str] = lambda op, Y: Y
    classes: tuple[str, ...] = ()
    key: str = "label"  # of the answer, in a JSON file of examples
    no_answer: str = "None"  # for an empty input
    predictions: str = "Y = predict(X)\npredictions = decode(Y)"  # for the score of {part}
    measure_loss: str = ""  # defines it, if the library's own way does not suit
    scores_by_answer: str = ""  # cuts a batch's scores into a row for each answer
    flat_answers: str = "answers"  # in the same order
    has_vectors: bool = False  # whether an answer is a number for each output, already scaled
    reconstructs: bool = False  # whether the answer is the input itself
    only_after: Mapping[int, list[int]] = {}  # the tags that may only follow certain others

    @property
    def prepare(self) -> str:
        """The function that prepares raw input. An autoencoder's `encode` gives the code."""
        return "prepare" if self.reconstructs else "encode"
