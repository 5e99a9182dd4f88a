"""Exports of a network that starts from another project's weights."""

import numpy as np
import pytest
from PIL import Image

from labapp.engine import layers as L
from labapp.export import bundle
from labapp.project.work import Work
from tests.export.projects import chained, trained_with
from tests.export.raw import PROGRAMS, OnnxModel, lab_answers, probabilities
from tests.export.running import assert_close, assert_script_agrees, run_script
from tests.project.test_borrowing import brought, symbols, trained


def starting_values(work, to, folder):
    """The variables of a program that trains afresh, just before it trains."""
    path = folder / "net.py"
    bundle.write(bundle.bundle(work, to, path, afresh=True))
    script = {"__file__": str(path)}
    exec(path.read_text("utf-8").partition("\ntrain()\n")[0], script)
    return script


@pytest.mark.parametrize("to", PROGRAMS)
@pytest.mark.parametrize("frozen", [False, True])
def test_training_afresh_starts_from_the_weights_that_were_brought_in(to, frozen, tmp_path):
    hidden = L.Standardise(), L.Dense(), L.BatchNormalisation()
    lender = trained(chained("table", *hidden))
    work = trained(trained_with(brought(chained("table"), lender, frozen), epochs=9))
    assert_script_agrees(work, to, tmp_path)

    script, theirs = starting_values(work, to, tmp_path), lender.checkpoint.weights
    if to == "numpy":
        found = [script[name] for name in ("spread1", "W2", "mean3", "b4")]
    else:
        state = script["network"].state_dict()
        names = "standardise.spread", "dense1.weight", "batch_norm.running_mean", "dense2.bias"
        found = [state[name].numpy() for name in names]
    expected = theirs["standardise1"]["spread"], theirs["dense1"]["W"], theirs["batchnorm1"]["mean"]
    for each, wanted in zip(found, [*expected, 0], strict=True):
        assert_close(each, wanted)
    assert "measure" not in script


@pytest.mark.slow
def test_a_card_of_several_layers_is_brought_in_whole(tmp_path):
    lender = trained(
        chained("labels", L.Embedding(size=4), L.TransformerBlock(), L.MeanOverWords())
    )
    work = trained(brought(chained("labels"), lender))
    afresh = starting_values(work, "pytorch", tmp_path)["network"].state_dict()
    at_start = run_script(work.reset(), "pytorch", tmp_path)["network"].state_dict()
    different = [name for name in afresh if not afresh[name].equal(at_start[name])]
    assert different == ["dense.weight"]


@pytest.mark.slow
def test_layers_for_digits_answer_for_files_of_other_symbols(tmp_path):
    work = trained(brought(symbols(), trained(Work.of_sample("mnist").with_template("lenet"))))
    (folder := tmp_path / "new").mkdir()
    for n, pixels in enumerate(work.dataset.source.pixels[:3]):
        Image.fromarray(pixels).resize((200, 170)).save(folder / f"{n}.png")
    expected, script = lab_answers(work, folder, tmp_path), run_script(work, "pytorch", tmp_path)
    files = [folder / row["file"] for row in expected]
    X = np.array([*map(script["encode"], files)])
    assert_close(script["predict"](X), probabilities(expected))
    assert_close([*map(OnnxModel(work).outputs, files)], probabilities(expected))
