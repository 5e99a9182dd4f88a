"""A project as an ONNX model: encoded examples in, and probabilities or a number out."""

import json

import numpy as np
from onnx import TensorProto, helper

from labapp import __version__
from labapp.data.dataset import Dataset
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.losses import LossName
from labapp.export.data import data_code
from labapp.export.listing import Companions, Program, mapped
from labapp.export.onnx_layers import ONNX_LAYERS, Builder
from labapp.export.tasks import TaskCode, output_code, task_code
from labapp.export.torch_layers import Place
from labapp.project.work import Work

FLOAT = TensorProto.FLOAT
OPSET, IR_VERSION = 17, 8  # old enough for every current runtime
OUTPUTS: dict[LossName, str] = {
    "softmax": "Softmax",
    "sigmoid": "Sigmoid",
    "sigmoid-squared": "Sigmoid",
    "linear": "Identity",
}


def onnx_model(work: Work) -> bytes:
    dataset, network, op = work.dataset, work.network(), Builder()
    shape, task = dataset.input_shape, task_code(work)
    values = {INPUT: _entry(op, dataset)}
    for stage in network.plan[1:-1]:
        op.layer_id, inputs = stage.id, [values[id] for id in stage.sources]
        write = mapped(ONNX_LAYERS, type(stage.layer), work.analysis.names[stage.id], "ONNX")
        place = Place(stage, network.weights.get(stage.id, {}), inputs)
        values[stage.id] = write(op, stage.layer, place)

    op.layer_id = OUTPUT
    Y = op(output_code(OUTPUTS, work), values[network.plan[-1].sources[0]])
    op.nodes.append(helper.make_node("Identity", [task.onnx_decoded(op, Y)], [task.onnx_name]))

    kind, axes = (TensorProto.INT64, ["words", 2]) if shape.is_words else (FLOAT, shape)
    takes = helper.make_tensor_value_info("X", kind, ["batch", *axes])
    gives = helper.make_tensor_value_info(task.onnx_name, FLOAT, ["batch", *task.onnx_axes])
    model = helper.make_model(
        helper.make_graph(op.nodes, "network", [takes], [gives], op.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="Layer Lab",
        producer_version=__version__,
        doc_string=data_code(dataset).recipe,
    )
    records = _records(dataset, task)
    helper.set_model_props(model, {key: json.dumps(each) for key, each in records.items()})
    return model.SerializeToString()


def _entry(op: Builder, dataset: Dataset) -> str:
    """The input, as the layers take it."""
    shape = dataset.input_shape
    if not shape.is_words:
        return op("Transpose", "X", perm=[0, 3, 1, 2]) if shape.is_maps else "X"
    vocabulary = shape.vocabulary
    is_word = op("Greater", op("Gather", "X", np.array(0), axis=2), np.array(0))
    op.real = op("Cast", is_word, to=FLOAT)
    if vocabulary.shape_classes:
        return op("Add", "X", [0, vocabulary.words])
    return op("Gather", "X", [0], axis=2)


def _records(dataset: Dataset, task: TaskCode) -> dict[str, object]:
    data = data_code(dataset)
    settings = dataset.encoder.model_dump(mode="json", exclude={"target", "words", "counts"})
    settings |= data.records(dataset, task)
    title = "Prepares raw input for a network from Layer Lab."
    sections = [data.preparation(dataset, task, None)]
    code = Program(title, "encode gives one example of X.", sections, Companions(""))
    return {
        "input_preparation": {"kind": dataset.choice.kind, "how": data.recipe, **settings},
        "preparation_code": code.script(),
        "target": dataset.target.name,
        "class_names": task.classes,
    }
