import numpy as np
import pytest

from labapp.engine.graph import OUTPUT
from labapp.tasks.scoring import evaluate
from tests.export.running import assert_trains_alike, run_script
from tests.tasks.rare import edited, rare_work, trained

pytestmark = pytest.mark.slow
FUNCTIONS = ["softmax", "sigmoid", "sigmoid-squared"]


def ending_in(function, **how):
    work = rare_work(**how)
    graph = work.project.graph
    return edited(work, graph=graph.with_layer(OUTPUT, graph.output.changed(function=function)))


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("to", ["numpy", "pytorch"])
def test_exported_training_weights_the_classes(to, function, tmp_path):
    pytest.importorskip("torch")
    work = ending_in(function, batch_size=None, optimizer="sgd", learning_rate=0.3, keep_best=True)
    assert_trains_alike(work, to, tmp_path)


@pytest.mark.parametrize("shares", [(0.9, 0.1), (0.1, 0.9)])
@pytest.mark.parametrize("function", FUNCTIONS[:2])
def test_every_export_answers_with_the_threshold(function, shares, tmp_path):
    pytest.importorskip("torch")
    runtime = pytest.importorskip("onnxruntime")
    from labapp.export.onnx_model import onnx_model

    work = edited(trained(ending_in(function, shares=shares)), threshold=0.7)
    said = evaluate(work.network(), work.task, work.dataset.split.held_out)
    assert (said.guesses != said.values.argmax(axis=1)).any()
    for to in ("numpy", "pytorch"):
        script = run_script(work, to, tmp_path)
        np.testing.assert_array_equal(script["predictions"], said.guesses)
        assert script["balanced"] == pytest.approx(said.score)
    session = runtime.InferenceSession(onnx_model(work))
    (answers,) = session.run(["class_index"], {"X": work.dataset.inputs(said.rows)})
    np.testing.assert_array_equal(answers, said.guesses)
