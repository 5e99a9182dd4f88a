"""A small program that runs an exported ONNX model."""

from pathlib import Path

from labapp.export.data import data_code
from labapp.export.listing import Companions, Program, Section, literal
from labapp.export.tasks import task_code
from labapp.project.work import Work


def onnx_program(work: Work, model: Path) -> Program | None:
    """None if the model needs no program to be of use."""
    dataset, task, data = work.dataset, task_code(work), data_code(work.dataset)
    if not (demonstration := data.demonstration(dataset)):
        return None
    running, companions = Section("The model"), Companions(model.stem)
    running.add(f"""
        model = onnxruntime.InferenceSession(str(HERE / {literal(model.name)}))

        def predict(X):
            (Y,) = model.run(None, {{"X": np.array(X)}})
            return np.concatenate(Y)  # a row for each token""")
    result = Section("The result")
    result.add(demonstration)
    preparing = data.preparation(dataset, task, companions)
    sections = [running, preparing, data.answering(dataset, task), result]
    prose = "To run it, first: pip install numpy onnxruntime"
    return Program("Runs an ONNX model from Layer Lab.", prose, sections, companions)
