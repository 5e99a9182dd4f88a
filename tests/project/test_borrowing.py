import pickle
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from labapp.cli.main import main
from labapp.data.kinds import proposed
from labapp.data.pictures.digits import has_mnist_form
from labapp.data.pictures.pictures import Pictures
from labapp.data.pictures.sketches import drawing, sheet
from labapp.data.split import Fold
from labapp.engine.layers import Dense, Dropout
from labapp.errors import LabError
from labapp.project import editing, lab_file
from labapp.project.borrowing import (
    bring_in,
    drop_weights,
    is_usually_frozen,
    lapse_notice,
    origin_text,
    usual_cut,
)
from labapp.project.experiments.folding import FoldRun, cross_validate, fold_split, fold_work
from labapp.project.experiments.recording import record, restored
from labapp.project.experiments.run_table import run_table
from labapp.project.experiments.runs import RunLog
from labapp.project.experiments.sweeping import SweepWorker, plan_sweep
from labapp.project.experiments.variables import Variable
from labapp.project.other_data import with_text
from labapp.project.picture_edits import collection_of, with_collection
from labapp.project.work import Work
from labapp.teaching.examples import EXAMPLES
from labapp.training.worker import in_bursts
from tests.data.pictures.collected import collected
from tests.export.running import run_script


def trained(work, steps=5):
    trainer = work.trainer()
    for _ in in_bursts(trainer, steps):
        pass
    return work.advanced(trainer.checkpoint())


def brought(work, lender, frozen=False):
    return bring_in(work, lender, "Earlier", usual_cut(lender), frozen).work


def with_layer(work, id, **changes):
    graph = work.project.graph
    changed = graph.with_layer(id, graph.layers[id].changed(**changes))
    return work.edited(work.project.with_graph(changed))


def with_split(work, **changes):
    return work.with_data(
        work.project.data.changed(split=work.project.data.split.changed(**changes))
    )


def symbols(each=6):
    random, pixels = np.random.default_rng(0), []
    for label in range(2 * each):
        sheet = Image.new("RGB", (160, 160), "white")
        box = [*random.integers(10, 50, 2).tolist(), *random.integers(100, 150, 2).tolist()]
        pen = ImageDraw.Draw(sheet)
        (pen.ellipse if label % 2 else pen.rectangle)(box, outline="black", width=6)
        pixels.append(np.asarray(sheet))
    labels = np.arange(2 * each, dtype=np.int32) % 2
    pictures = Pictures("symbols", np.stack(pixels), labels, ("box", "ring"))
    return Work.start(pictures, proposed(pictures))


@pytest.fixture(scope="module")
def lender():
    return trained(Work.of_sample("iris").with_template("small-mlp"))


@pytest.fixture(scope="module")
def lenet():
    return EXAMPLES["Digits with LeNet"].make()


def assert_reads_like(work, lender, raw, id):
    """The same example gives the same numbers in both, however each encodes it."""
    ours, theirs = (
        each.network().trace(each.dataset.typed_example(raw).inputs)[id]["output"]
        for each in (work, lender)
    )
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


def test_every_fresh_start_has_the_weights(lender):
    work = brought(Work.of_sample("iris"), lender)
    project, source = work.project, work.dataset.source
    run = FoldRun(pickle.loads(pickle.dumps(project)), Fold(0, 3), 7)
    starts = [
        trained(work).reset(),
        work.edited(project.changed(seed=5)),
        work.with_data(project.data.changed(scaling="min-max")),
        with_split(work, seed=3),
        work.with_source(source),
        with_layer(work, "dense1", frozen=True).reset(),
        work.edited(editing.insert_after(project, Dropout(), "dense1")[0]),
        work.edited(editing.insert_after(project, Dense(), "dense2")[0]),
        fold_work(source, run, fold_split(source, project, run.fold)),
        lab_file.from_bytes(lab_file.as_bytes(trained(work).as_evidence()), "step").reset(),
    ]
    for start in starts:
        assert_reads_like(start, lender, (5.0, 3.1, 4.2, 1.0), "dense2")


def test_a_file_holds_them_once_and_a_run_is_retraced_from_them(lender):
    work = brought(Work.of_sample("iris"), lender)
    first, second = trained(work), trained(work.edited(work.project.changed(seed=1)))
    scratch = trained(work.edited(drop_weights(work.project, "dense1")))
    log = RunLog()
    for each in (first, second, scratch):
        log = log.with_latest(record(each))
    saved = lab_file.as_bytes(replace(scratch, runs=log))
    assert saved.count(b"/weights/dense1/W.npy") > saved.count(b"/seen.npy") == 2  # and the index
    opened = lab_file.from_bytes(saved, "saved")
    again = restored(replace(opened.runs.runs[0], weights=None), opened.dataset)
    np.testing.assert_array_equal(
        again.checkpoint.weights["dense1"]["W"], first.checkpoint.weights["dense1"]["W"]
    )
    table = run_table(opened.runs.runs)
    column = [row[table.headings.index("Starts from")].text for row in table.rows]
    assert column == ["Earlier (2 layers)", "Earlier (2 layers)", "scratch"]


def test_weights_lapse_with_another_shape_or_other_inputs(lender):
    work = brought(Work.of_sample("iris"), lender, frozen=True)
    wider = with_layer(work, "dense1", units=17)
    assert "no longer apply to Dense 1 and the layers after it" in lapse_notice(work, wider)
    assert origin_text(with_layer(wider, "dense1", units=16), "dense2")[1]
    between = work.edited(editing.insert_after(work.project, Dense(units=16), "dense1")[0])
    assert list(between.borrowed_start.weights) == ["dense1"]
    fewer = work.with_data(work.project.data.changed(features=work.project.data.features[1:]))
    assert "they need the features" in origin_text(fewer, "dense1")[0]
    assert editing.delete(work.project, ["dense2"]).borrowed.on_card("dense2") == []
    assert work.with_template("small-mlp").project.borrowed is None
    dropped = drop_weights(work.project, "dense2")
    assert [dropped.graph.layers[id].frozen for id in ("dense1", "dense2")] == [True, False]


def test_rows_that_the_layers_learned_are_never_scored(lender):
    learned = lender.dataset.split.train
    work = brought(Work.of_sample("iris", seed=4), lender)
    np.testing.assert_array_equal(work.dataset.split.held_out, lender.dataset.split.held_out)
    for other in (with_split(work, seed=9), with_split(work, seed=2, sealed=True)):
        scored = np.append(other.dataset.split.held_out, other.dataset.split.sealed)
        assert len(scored) and not np.isin(scored, learned).any()
    short = work.edited(work.project.changed(training=work.project.training.changed(epochs=1)))
    assert sum(fold.rows for fold in cross_validate(short, 3).folds) == 150 - len(learned)
    with pytest.raises(LabError, match="trained on every row that is held out"):
        brought(Work.of_sample("iris"), trained(with_split(lender, held_out=0)))


def test_what_cannot_fit_is_refused(lender):
    with pytest.raises(LabError, match="which penguins does not have"):
        brought(Work.of_sample(), lender)
    with pytest.raises(LabError, match="read a table, but this project has pictures"):
        brought(symbols(), lender)
    with pytest.raises(LabError, match="not trained"):
        usual_cut(lender.reset())


@pytest.mark.slow
def test_only_convolutions_are_taken_and_frozen_at_first(lenet, lender):
    assert lenet.analysis.names[usual_cut(lenet)] == "Pooling 2"
    assert is_usually_frozen(lenet) and not is_usually_frozen(lender)


@pytest.mark.slow
def test_digit_layers_read_drawings_and_stay_frozen(lenet, tmp_path):
    work = bring_in(symbols(), lenet, "Earlier", "dense2", frozen=True).work
    assert has_mnist_form(work.dataset.pixels).all()
    more = work.with_source(symbols(7).dataset.source)
    lab_file.save(more, path := tmp_path / "symbols.lab")
    assert main(["train", str(path), "--seed", "3", "--out", str(path)]) == 0
    ended = lab_file.load(path).checkpoint
    assert ended.step
    for id in ("convolution1", "convolution2", "dense1", "dense2"):
        np.testing.assert_array_equal(ended.weights[id]["W"], lenet.checkpoint.weights[id]["W"])
    undone = work.with_data(work.project.data.changed(as_digits=False))
    assert "light ink on black" in origin_text(undone, "convolution1")[0]
    with pytest.raises(LabError, match="photographs"):
        brought(Work.of_sample("groceries"), lenet)


@pytest.mark.slow
def test_blocks_move_to_another_vocabulary_and_can_be_unpacked():
    lender = EXAMPLES["Writing like Shakespeare"].make()
    words = np.random.default_rng(0).choice(["the", "cat", "sat", "on", "a", "mat"], 2000)
    work = brought(with_text(Work.of_sample("shakespeare"), " ".join(words)), lender)
    last = [stage.id for stage in work.plan][-3]
    assert_reads_like(work, lender, "the cat sat", last)
    unpacked = work.edited(editing.unpack(work.project, work.analysis.stages["block1"]))
    assert_reads_like(unpacked.reset(), lender, "the cat sat", last)
    known = with_text(work, lender.dataset.source.text[1001:9000])
    assert not len(known.dataset.split.held_out)


@pytest.mark.slow
@pytest.mark.parametrize("template", ["rnn-tagger", "lstm-tagger"])
def test_words_keep_their_weights_under_other_indices(template):
    lender = trained(Work.of_sample("names").with_template(template))
    work = with_split(brought(Work.of_sample("names"), lender), training_rows=100)
    assert work.dataset.encoder.words != lender.dataset.encoder.words
    assert_reads_like(work, lender, [*work.dataset.encoder.words[20:30], "Qwzx"], usual_cut(lender))


@pytest.mark.slow
def test_encoders_forecasters_and_the_pretrained_card(pretrained):
    iris = Work.of_sample("iris")
    encoder = trained(iris.with_data(iris.project.data.changed(task="reconstruction")))
    assert brought(iris, encoder).plan[-2].input_shapes[0].sizes == (2,)
    forecaster = trained(Work.of_sample("sunspots"))
    for name in ("sunspots", "co2"):
        work = brought(Work.of_sample(name), forecaster)
        assert work.dataset.encoder.window == forecaster.dataset.encoder.window
        assert len(work.dataset.split.held_out) > 20 and work.borrowed_start.weights
    small = symbols()
    small = small.with_template("pretrained")
    with pytest.raises(LabError, match="use that template"):
        usual_cut(trained(small))
    lender = trained(small.edited(editing.insert_after(small.project, Dense(), None)[0]))
    work = trained(brought(symbols(9), lender, frozen=True))
    assert work.analysis.is_precomputed and work.dataset.input_shape.sizes == (160, 160, 3)
    assert_reads_like(work, lender, work.dataset.source.pixels[-1], usual_cut(lender))


@pytest.mark.slow
def test_digit_layers_follow_a_collection_into_a_sweep_and_an_export(lenet, tmp_path):
    pytest.importorskip("torch")
    work = bring_in(collected(), lenet, "Earlier", "dense2", frozen=True).work
    random = np.random.default_rng(1)
    added = collection_of(work).with_added(0, [drawing("circle", random)], drawn=True)
    work = with_collection(work, added)
    assert has_mnist_form(work.dataset.pixels).all()
    assert work.started_from == "Earlier (4 layers)"

    short = work.edited(work.project.changed(training=work.project.training.changed(epochs=1)))
    units = Variable(part="layer", name="units", title="Units", layer_id="dense2")
    worker = SweepWorker(plan_sweep(short, units, (100, 50), seeds=1, folds=1), short)
    worker.run()
    fitting, narrower = worker.sweep.trials
    assert fitting.score is not None and "do not apply" in narrower.failure

    work = trained(work, 100)
    sheet("triangle", random, paper=255).save(path := tmp_path / "new.png")
    stored = added.prepared(np.asarray(Image.open(path))[..., None])
    X = work.dataset.typed_example(stored).inputs
    assert work.dataset.classes[work.network().predict(X).argmax()] == "triangle"
    script = run_script(work, "pytorch", tmp_path)
    np.testing.assert_allclose(script["encode"](path)[None], X, atol=1e-6)
