"""A project as an ONNX model: encoded examples in, and probabilities or a number out."""

import json

import numpy as np
from onnx import TensorProto, helper

from labapp import __version__
from labapp.data.dataset import Dataset
from labapp.data.pictures.dataset import BRIGHTEST, PictureDataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tokens import ENDING, INVISIBLE, SHAPES, word_pattern
from labapp.data.tables.columns import MISSING
from labapp.data.tables.dataset import TableDataset
from labapp.data.targets import NumberTarget
from labapp.engine.graph import INPUT, OUTPUT
from labapp.export.listing import Companions, Program
from labapp.export.onnx_layers import OPERATORS, Builder, Given
from labapp.export.preparation import picture_sizes, preparation_section, tag_order
from labapp.export.table_preparation import how_written
from labapp.project.work import Work
from labapp.tasks import task_of

OPSET, IR_VERSION = 17, 8  # old enough for every current runtime
RECIPES = {
    "table": "X holds the features in order. Strip the spaces around each cell. It is missing if it "
    "is in missing_marks but not in the feature's not_missing, or if its value is in the feature's "
    "missing_values. For a number, drop any unit, currency, per cent sign and thousands separators; "
    "its decimal mark is decimal, or else a point. Where written_as is date, take the days since "
    "1970, with the day before the month if day_first is true. Use fill for a cell that is missing, "
    "unreadable, or beyond the typo_below or typo_above of its limits; clip to their low and high; "
    "and give (value - centre) / scale. A category becomes one input for each of its categories: 1 "
    "for its own and 0 for the rest. Spellings match if they are the same number, or are equal after "
    "NFKC, with single spaces, without a final full stop, and (unless one letter long) in any case. "
    "The category null is a missing cell.",
    "images": "X is (batch, height, width, channels). Turn a picture upright as its EXIF says, and "
    "lay a transparent one on white. If digits is true, redraw it as in MNIST. Stretch it "
    f"bilinearly to each of sizes in turn, and divide its bytes by {BRIGHTEST}.",
    "sentences": "X is (batch, words, 2), with zeros after a sentence's end. To cut a text into "
    "words, use the tokeniser's Python patterns: remove invisible, apply NFC, find every word, and "
    "split a word that wholly matches ending into its two groups. Each word gives its place in "
    "vocabulary (1 if it has none), after NFKC, ’ to ' and lower case; then its place in shapes, "
    "or 0 if word_shapes is false. A tag in only_after must follow one of those listed for it: "
    "take the likeliest sequence that keeps this rule.",
}


def onnx_model(work: Work) -> bytes:
    dataset, network, op = work.dataset, work.network(), Builder()
    shape, target = dataset.input_shape, dataset.target
    values = {INPUT: _entry(op, dataset)}
    for stage in network.plan[1:-1]:
        op.layer_id = stage.id
        given = Given(
            stage, network.weights.get(stage.id, {}), [values[id] for id in stage.sources]
        )
        values[stage.id] = OPERATORS[type(stage.layer)](op, stage.layer, given)

    op.layer_id, scores = OUTPUT, values[network.plan[-1].sources[0]]
    if isinstance(target, NumberTarget):
        op("Add", op("Mul", scores, target.scale), target.centre)
    elif work.project.graph.output.function == "softmax":
        op("Softmax", scores, axis=-1)
    else:
        Y = op("Sigmoid", scores)
        op("Concat", op("Sub", 1.0, Y), Y, axis=-1)
    op.nodes[-1].output[0] = answer = "probabilities" if dataset.classes else "prediction"

    kind, axes = (TensorProto.INT64, ["words", 2]) if shape.is_words else (TensorProto.FLOAT, shape)
    leading = ["batch", "words"] if dataset.per_word else ["batch"]
    answer_axes: list[str | int] = [*leading, task_of(dataset).goal.classes or 1]
    graph = helper.make_graph(
        op.nodes,
        "network",
        [helper.make_tensor_value_info("X", kind, ["batch", *axes])],
        [helper.make_tensor_value_info(answer, TensorProto.FLOAT, answer_axes)],
        op.constants,
    )
    model = helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="Layer Lab",
        producer_version=__version__,
        doc_string=RECIPES[dataset.choice.kind],
    )
    helper.set_model_props(
        model, {key: json.dumps(each) for key, each in _records(dataset).items()}
    )
    return model.SerializeToString()


def _entry(op: Builder, dataset: Dataset) -> str:
    """The input, as the layers take it."""
    shape = dataset.input_shape
    if not shape.is_words:
        return op("Transpose", "X", perm=[0, 3, 1, 2]) if shape.is_maps else "X"
    vocabulary = shape.vocabulary
    is_word = op("Greater", op("Gather", "X", np.array(0), axis=2), np.array(0))
    op.real = op("Cast", is_word, to=TensorProto.FLOAT)
    if vocabulary.shape_classes:
        return op("Add", "X", [0, vocabulary.words])
    return op("Gather", "X", [0], axis=2)


def _records(dataset: Dataset) -> dict[str, object]:
    preparation = dataset.encoder.model_dump(mode="json", exclude={"target", "words", "counts"})
    if isinstance(dataset, SentenceDataset):
        names = dataset.classes
        preparation |= {
            "tokeniser": {
                "invisible": INVISIBLE.pattern,
                "word": f"(?x){word_pattern().pattern}",
                "ending": f"(?i){ENDING.pattern}",
            },
            "vocabulary": dataset.encoder.vocabulary,
            "shapes": SHAPES,
            "only_after": {
                names[tag]: [names[each] for each in before]
                for tag, before in tag_order(dataset).items()
            },
        }
    elif isinstance(dataset, TableDataset):
        preparation["missing_marks"] = sorted(MISSING)
        for record, feature in zip(preparation["features"], dataset.encoder.features, strict=True):
            record |= how_written(dataset, feature)
    elif isinstance(dataset, PictureDataset):
        preparation |= {"sizes": picture_sizes(dataset), "digits": dataset.source.are_digits}
    code = Program(
        "Prepares raw input for a network from Layer Lab.",
        "encode gives one example of X.",
        [preparation_section(dataset, None)],
        Companions(""),
    )
    kind = dataset.choice.kind
    return {
        "input_preparation": {"kind": kind, "how": RECIPES[kind], **preparation},
        "preparation_code": code.script(),
        "target": dataset.target.name,
        "class_names": dataset.classes[: task_of(dataset).goal.classes],
    }
