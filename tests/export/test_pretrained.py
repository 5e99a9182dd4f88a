"""Exports of a network with a Pretrained card."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from labapp.cli.main import main
from labapp.data.pictures.augment import Augmentation
from labapp.engine.layers import Dense, Pretrained, Standardise
from labapp.export import bundle
from labapp.project.work import Work
from tests.export.projects import chained, stirred, trained_with
from tests.export.raw import PROGRAMS, lab_answers, probabilities
from tests.export.running import (
    assert_close,
    assert_script_agrees,
    assert_trains_alike,
    run_script,
)


def small(**settings):
    work = chained("pictures", Pretrained(), Standardise())
    return trained_with(work, **{"batch_size": None, "epochs": 3} | settings)


@pytest.mark.parametrize("to", PROGRAMS)
def test_a_program_answers_as_the_lab_does(to, pretrained, tmp_path):
    assert_script_agrees(stirred(small()), to, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("to", PROGRAMS)
def test_a_program_trains_as_the_lab_does(to, pretrained, tmp_path):
    assert_trains_alike(small(optimizer="sgd", learning_rate=0.002), to, tmp_path)


@pytest.mark.parametrize("to", PROGRAMS)
@pytest.mark.parametrize("is_measured", [False, True])
def test_standardise_is_measured_once_and_passes_the_gradient_down(to, is_measured, tmp_path):
    work = chained("table", Standardise(), Dense(activation="tanh"), Standardise())
    work = trained_with(work, batch_size=None, epochs=3, optimizer="sgd", learning_rate=0.1)
    assert_trains_alike(stirred(work) if is_measured else work, to, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("to", PROGRAMS)
def test_training_works_out_each_pictures_features_once(to, pretrained, tmp_path):
    work = small(keep_best=True)
    train, pictures = run_script(work, to, tmp_path)["train"], []
    original = train.__globals__["pretrained"]

    def counting(X):
        pictures.append(len(X) * (X.ndim == 4))
        return original(X)

    train.__globals__["pretrained"] = counting
    train()
    assert sum(pictures) == len(work.dataset.split.train) + len(work.dataset.split.validation)


@pytest.mark.slow
@pytest.mark.parametrize("to", PROGRAMS)
def test_grey_pictures_that_vary_in_training(to, pretrained, tmp_path):
    work = small(epochs=1)
    choice = work.project.data.changed(colour=False, augmentation=Augmentation(flip=True))
    work = work.with_data(choice)
    assert_script_agrees(stirred(work), to, tmp_path)
    assert np.isfinite(run_script(work, to, tmp_path, afresh=True)["Y"]).all()


def test_the_cards_lines_are_its_own(pretrained):
    work = small()
    for to, word in (("numpy", "def maps("), ("pytorch", "class MobileNet(")):
        lines = bundle.program(work, to, "net", False).script_lines()
        (line,) = (line for line in lines if line.text.startswith(word))
        assert line.layer_ids == (work.plan[1].id,)


@pytest.fixture
def groceries(real_pretrained, tmp_path):
    """A trained project.lab, photo files of other shapes, and the lab's probabilities for them."""
    work = Work.of_sample("groceries").with_template("pretrained")
    trainer = work.trainer()
    trainer.run()
    work, folder = work.advanced(trainer.checkpoint()), tmp_path / "photos"
    folder.mkdir()
    for n, row in enumerate(work.dataset.split.held_out[::20]):
        photo = Image.fromarray(work.dataset.source.pixels[row]).resize((301, 200 + 50 * n))
        photo.save(folder / f"{n}.jpg")
    answers = lab_answers(work, folder, tmp_path)
    real_pretrained.unlink()  # the project holds the weights, and so must each export
    return [str(folder / row["file"]) for row in answers], probabilities(answers)


def exported(folder, to, name, *options):
    project, out = folder / "project.lab", folder / name
    assert main(["export", str(project), "--to", to, "--out", str(out), *options]) == 0
    return out


@pytest.mark.slow
def test_every_export_answers_for_photo_files_as_the_lab_does(groceries, tmp_path):
    import nbclient
    import nbformat
    import onnxruntime

    files, expected = groceries
    answer = f"print(predict(np.array([encode(each) for each in {files!r}])).tolist())"
    for to in ("numpy", "pytorch"):
        exported(tmp_path, to, f"net_{to}.py")
        alone = "import sys; sys.modules.update(labapp=None, timm=None, safetensors=None)"
        command = [sys.executable, "-c", f"{alone}\nfrom net_{to} import *\n{answer}"]
        printed = subprocess.check_output(command, cwd=tmp_path, text=True)
        assert_close(json.loads(printed.splitlines()[-1]), expected)

    notebook = nbformat.read(exported(tmp_path, "numpy", "book.ipynb"), as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(answer))
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    assert_close(json.loads("".join(each.text for each in notebook.cells[-1].outputs)), expected)

    model, code = onnxruntime.InferenceSession(exported(tmp_path, "onnx", "net.onnx")), {}
    exec(json.loads(model.get_modelmeta().custom_metadata_map["preparation_code"]), code)
    assert_close(model.run(None, {"X": [*map(code["encode"], files)]})[0], expected)
