import ast
import csv
import io
import json
from pathlib import Path

import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp.engine.activations import ACTIVATIONS
from labapp.engine.initialisation import INITIALISATION_LABELS
from labapp.engine.layers import LAYER_KINDS, Dense, Layer
from labapp.errors import LabError
from labapp.export import (
    bundle,
    numpy_layers,
    numpy_program,
    onnx_model,
    torch_layers,
    torch_program,
)
from labapp.export.activations import ACTIVATION_CODES
from labapp.export.listing import literal
from labapp.export.onnx_model import ONNX_LAYERS
from labapp.export.tasks import TASK_CODES
from labapp.files import FORMULA, NUMBER
from labapp.tasks import TASKS
from tests.export.projects import AWKWARD, SOURCES, started


def test_every_layer_kind_has_its_mappings():
    kinds = {kind for kind in LAYER_KINDS if kind.group and kind.parts is Layer.parts}
    assert set(torch_layers.TORCH_LAYERS) == set(ONNX_LAYERS) == kinds
    assert set(ACTIVATION_CODES) == set(ACTIVATIONS) and set(TASK_CODES) == set(TASKS)
    assert set(torch_layers.DRAWS) == set(numpy_layers.DRAWS) == set(INITIALISATION_LABELS)


@pytest.mark.parametrize("to", bundle.SUFFIXES)
@pytest.mark.parametrize("lacking", [Dense, "classification", "relu"])
def test_what_has_no_mapping_is_refused_in_a_sentence(monkeypatch, to, lacking):
    layers = (torch_layers.TORCH_LAYERS, numpy_layers.NUMPY_LAYERS, ONNX_LAYERS)
    for table in (*layers, TASK_CODES, ACTIVATION_CODES):
        monkeypatch.delitem(table, lacking, raising=False)
    with pytest.raises(LabError, match=r"(Dense 1|classification”|relu”) cannot be exported"):
        bundle.bundle(started("table"), to, Path("a" + bundle.SUFFIXES[to][0]))


@pytest.mark.parametrize("to", bundle.SUFFIXES)
def test_an_output_function_with_no_mapping_is_refused_in_a_sentence(monkeypatch, to):
    for module in (numpy_program, torch_program, onnx_model):
        monkeypatch.delitem(module.OUTPUTS, "softmax")
    with pytest.raises(LabError, match="“softmax” cannot be exported"):
        bundle.bundle(started("table"), to, Path("a" + bundle.SUFFIXES[to][0]))


@settings(derandomize=True)
@given(st.text(st.sampled_from("\"'\\\n\r\0{}#a \u2028") | st.characters()))
def test_any_text_becomes_one_line_that_reads_back_the_same(text):
    assert ast.literal_eval(literal({text: [text]})) == {text: [text]}
    assert len(literal(text).splitlines()) == 1


@pytest.mark.parametrize("data", ["awkward", "pictures", "tags", "labels"])
def test_names_are_only_ever_strings(data):
    path = Path(AWKWARD[0] + ".ipynb")
    cells = json.loads(bundle.bundle(started(data), "pytorch", path)[path])["cells"]
    sources = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    prose = "".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    assert "SystemExit" in "".join(sources) and "SystemExit" not in prose
    for source in [*sources, bundle.program(started(data), "pytorch", path.stem, False).script()]:
        assert not any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(source)))


def exported_rows(work):
    text = bundle.bundle(work, "numpy", Path("a.py"))[Path("a-examples.csv")].decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))


def test_no_cell_would_run_in_a_spreadsheet():
    cells = {cell for row in exported_rows(started("awkward")) for cell in row}
    assert "'=SUM(A1)" in cells
    assert not [cell for cell in cells if FORMULA.match(cell) and not NUMBER.fullmatch(cell)]


def test_sealed_rows_stay_in_the_lab():
    work = started("regression")
    work = work.with_data(
        work.project.data.changed(split=work.project.data.split.changed(sealed=True))
    )
    split, exported = work.dataset.split, [float(row[-1]) for row in exported_rows(work)[1:]]
    assert len(split.sealed) and not set(work.dataset.answers[split.sealed]) & set(exported)
    assert len(exported) == len(split.train) + len(split.held_out)


@pytest.mark.parametrize("data", SOURCES)
def test_an_onnx_model_is_valid_and_describes_its_inputs(data):
    work, path = started(data), Path("a.onnx")
    model = onnx.load_from_string(bundle.bundle(work, "onnx", path)[path])
    onnx.checker.check_model(model, full_check=True)
    records = {each.key: json.loads(each.value) for each in model.metadata_props}
    if work.task.goal.predicts_next:
        assert records["class_names"] == list(work.dataset.encoder.vocabulary[1:])
    else:
        classes = work.dataset.target.classes if work.task.goal.classes else ()
        assert records["class_names"] == list(classes)
    assert {"features", "height", "vocabulary"} & set(records["input_preparation"])
    assert model.graph.input[0].type.tensor_type.shape.dim[0].dim_param == "batch"


def test_a_failed_export_leaves_the_old_files_and_no_new_ones(tmp_path, monkeypatch):
    files = bundle.bundle(started("table"), "numpy", tmp_path / "net.py")
    (tmp_path / "net.py").write_text("mine")
    move = Path.replace

    def locked(source, destination):
        if destination == list(files)[-1]:
            raise PermissionError(13, "It is open in another program")
        return move(source, destination)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(LabError, match="open in another program"):
        bundle.write(files)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"net.py": "mine"}
