import json
import runpy
from itertools import islice
from pathlib import Path

import pytest

from labapp.data.text.text import spaced
from labapp.engine import layers as L
from labapp.errors import LabError
from labapp.export import bundle
from labapp.tasks.scoring import evaluate
from labapp.tasks.writing import Sampling, written
from tests.export.projects import chained, started, stirred, trained_with
from tests.export.running import assert_close, assert_script_agrees, run_script

BLOCK = L.TransformerBlock(heads=2, causal=True)
TEXTS = "characters", "words", "list", "list of words"


def transformer(data):
    return chained(data, L.Embedding(size=8), L.Positions(), BLOCK, BLOCK)


def with_split(work, **settings):
    data = work.project.data
    return work.with_data(data.changed(split=data.split.changed(**settings)))


def test_equal_blocks_share_a_class_whose_lines_belong_to_both():
    lines = bundle.program(transformer("characters"), "pytorch", "a", False).script_lines()
    cards = {line.text.strip(): line.layer_ids for line in lines}
    assert cards["class Block(nn.Module):"] == ("block1", "block2")
    assert cards["class SelfAttention(nn.Module):"] == ("block1", "block2")
    assert cards["self.transformer_block2 = Block()"] == ("block2",)


@pytest.mark.parametrize(
    ("data", "hidden"), [("list", [L.OneHot()]), ("table", [L.LayerNormalisation()])]
)
def test_numpy_names_the_card_that_it_cannot_do(data, hidden):
    with pytest.raises(LabError, match=r"(One-hot \w+|Layer norm) cannot be exported to NumPy"):
        bundle.bundle(chained(data, *hidden), "numpy", Path("a.py"))


def test_a_sealed_passage_stays_in_the_lab():
    work = with_split(started("characters"), sealed=True)
    examples = bundle.bundle(work, "pytorch", Path("a.py"))[Path("a-examples.json")]
    (train,), (held_out,) = json.loads(examples).values()
    assert train + held_out[1:] == "\n" + work.dataset.source.text[: work.dataset.split.sealed[0]]


@pytest.mark.slow
@pytest.mark.parametrize("data", TEXTS)
def test_both_programs_write_what_the_lab_writes(data, tmp_path):
    work, path = stirred(transformer(data)), tmp_path / "it's {mine}.onnx"
    bundle.write(bundle.bundle(work, "onnx", path))
    runner = runpy.run_path(str(tmp_path / "it's {mine}-write.py"))
    dataset, network = work.dataset, work.network()
    for script in (run_script(work, "pytorch", tmp_path), runner):
        for prompt, temperature, top_k in (
            ("", 1, None),
            ("the\r\nHarry met Zoë, and met the NASA cafe\u0301", 2, 3),
            ("J.", 0, None),
        ):
            expected = network.predict(dataset.typed_example(prompt).inputs)[0, -1]
            assert_close([*script["next_probabilities"](prompt).values()], expected)
            sampling = Sampling(temperature=temperature, top_k=top_k)
            tokens = islice(written(network, dataset, prompt, sampling, 5), 40)
            text = "".join(spaced(tokens, dataset.choice.unit, dataset.prompt_tokens(prompt)[-1]))
            assert script["write"](prompt, 40, temperature, top_k, seed=5) == prompt + text


@pytest.mark.slow
@pytest.mark.parametrize("data", TEXTS)
@pytest.mark.parametrize("split", [{"method": "random", "training_rows": 9}, {"held_out": 0}])
def test_any_split_gives_the_labs_loss(data, split, tmp_path):
    assert_script_agrees(stirred(with_split(transformer(data), **split)), "pytorch", tmp_path)


@pytest.mark.slow
def test_a_notebook_trains_afresh_and_writes(tmp_path):
    import nbclient
    import nbformat

    work, path = transformer("characters"), tmp_path / "verse.ipynb"
    work = trained_with(work, epochs=20, learning_rate=0.01, keep_best=True)
    bundle.write(bundle.bundle(work, "pytorch", path, afresh=True))
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    printed = "".join(output.text for output in notebook.cells[-1].outputs)
    _, writing = printed.split("Held-out loss ")[1].split("\n", 1)
    losses = [float(line.split()[-1]) for line in printed.splitlines() if line.startswith("epoch")]
    untrained = evaluate(work.network(), work.task, work.dataset.split.train).loss
    assert losses[-1] < untrained - 1
    assert writing.startswith('{0}""') and len(writing) > 200
