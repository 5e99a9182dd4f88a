"""The answers of `labapp predict` and of an ONNX model for raw input."""

import csv
import json
import re
from pathlib import Path

import onnx
import pytest
from onnx.reference import ReferenceEvaluator

from labapp.cli.main import main
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.export import bundle
from labapp.project import lab_file
from tests.export.projects import stirred, with_graph

PROGRAMS = ["numpy", pytest.param("pytorch", marks=pytest.mark.slow)]


def with_layers(work, *hidden):
    graph = Graph.chain(*hidden, LAST_DENSE, output=work.task.goal.usual_output)
    return stirred(with_graph(work, graph))


def lab_answers(work, data, folder):
    project, out = folder / "project.lab", folder / "answers.csv"
    lab_file.save(work, project)
    assert main(["predict", str(project), str(data), "--out", str(out)]) == 0
    with out.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def probabilities(answers):
    return [[float(row[key]) for key in row if key.startswith("P(")] for row in answers]


class OnnxModel:
    """Knows nothing but what the exported file holds."""

    def __init__(self, work):
        model = onnx.load_from_string(bundle.bundle(work, "onnx", Path("a.onnx"))[Path("a.onnx")])
        self.records = {each.key: json.loads(each.value) for each in model.metadata_props}
        self.preparation, self.code = self.records["input_preparation"], {}
        assert not re.search(r"labapp|pydantic|psutil", self.records["preparation_code"])
        exec(self.records["preparation_code"], self.code)
        self.evaluator = ReferenceEvaluator(model)

    def outputs(self, raw):
        return self.evaluator.run(None, {"X": self.code["encode"](raw)[None]})[0][0]
