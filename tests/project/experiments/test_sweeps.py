import pytest

from labapp import parallel
from labapp.errors import LabError
from labapp.project.experiments import folding
from labapp.project.experiments.sweeping import SweepWorker, plan_sweep
from labapp.project.experiments.sweeps import Sweep, Trial
from labapp.project.experiments.variables import variables
from labapp.project.work import Work


def short(sample="penguins", **settings):
    work = Work.of_sample(sample)
    training = work.project.training.changed(**{"epochs": 3} | settings)
    return work.edited(work.project.changed(training=training))


def variable(work, title):
    return next(each for each in variables(work.project, work.analysis) if each.title == title)


def swept(work, title, values, seeds=2, folds=1):
    worker = SweepWorker(plan_sweep(work, variable(work, title), values, seeds, folds), work)
    worker.run()
    return worker.sweep


@pytest.mark.parametrize(
    ("title", "text", "values"),
    [
        *[
            ("Learning rate", text, (0.01, 0.1, 1))
            for text in ("0.01,0.1,1", "0,01; 0,1; 1", "0,01, 0,1, 1", "1e-2 .1 1 1,")
        ],
        ("Batch size", "64,128,256", (64, 128, 256)),
        ("Batch size", "8,16", (8, 16)),
        ("Batch size", "1,000, all rows", (1000, None)),
        ("Dense 1: activation", "relu,Tanh", ("relu", "tanh")),
        ("Output: function", "Sigmoid, squared, sigmoid", ("sigmoid-squared", "sigmoid")),
    ],
)
def test_typed_lists(title, text, values):
    work = short()
    assert variable(work, title).parse(work.project, text) == values


@pytest.mark.parametrize(
    ("text", "message"),
    [("0,1,0,3", "unclear"), ("1 fast", "not a number"), ("1 -1", "more than 0"), ("", "2 to 12")],
)
def test_a_bad_list_says_why(text, message):
    work = short()
    with pytest.raises(LabError, match=message):
        variable(work, "Learning rate").parse(work.project, text)


@pytest.mark.parametrize("sample", ["penguins", "mnist", "names"])
def test_every_suggestion_can_be_read_back(sample):
    work = short(sample)
    for each in variables(work.project, work.analysis):
        values = each.suggested(work.project, 240)
        text = "; ".join(each.text(work.project, value) for value in values)
        assert list(each.parse(work.project, text)) == values


def test_failing_members_do_not_stop_the_rest():
    sweep = swept(short(), "Learning rate", (1e6, 0.1))
    assert [len(each.scores) for each in sweep.outcomes()] == [0, 2]
    assert "diverged" in sweep.conclusion()
    assert Sweep.model_validate_json(sweep.model_dump_json()) == sweep
    sweep = swept(short(), "Dense 2: units", (7, None))
    assert sweep.outcomes()[0].failures
    assert sweep.best().value is None


@pytest.mark.parametrize("sample", ["penguins", "mnist", "names"])
def test_members_share_one_validation_slice_and_never_meet_held_out_rows(sample, monkeypatch):
    monkeypatch.setattr(parallel, "spare_cores", lambda: 0)
    work, splits, evaluate = short(sample, epochs=1), [], folding.evaluate

    def watched(network, task, rows):
        dataset = task.dataset
        splits.append((len(dataset.split.train), set(dataset.split.train), frozenset(rows)))
        return evaluate(network, task, rows[:50])

    monkeypatch.setattr(folding, "evaluate", watched)
    swept(work, "Training rows", (12, 48), seeds=2 if sample == "penguins" else 1)
    assert [size for size, _, _ in splits[:2]] == [12, 48]
    (validation,) = {rows for _, _, rows in splits}
    for _, train, _ in splits:
        assert not train & validation
        assert not (train | validation) & set(work.dataset.split.held_out)


def test_noise_is_told_from_a_real_difference():
    work = short()
    scores = [(0.90, 0.94, 0.92), (0.89, 0.93, 0.91), (0.50, 0.52, 0.54)]
    trials = [
        Trial(place=place, seed=seed, score=score, loss=1, rows=1000)
        for place, each in enumerate(scores)
        for seed, score in enumerate(each)
    ]
    sweep = plan_sweep(work, variable(work, "Batch size"), (8, 16, 32), 3, 1).changed(trials=trials)
    assert sweep.conclusion() == (
        "8 did best, with a mean accuracy of 92.0%. Its difference from 16 may be only noise. "
        "32 did clearly worse."
    )
    assert swept(work, "Held-out share", (0.2, 0.4)).best() is None


def on_folds(*results):
    """Each value's scores on five folds of 48 rows, and its loss."""
    trials = [
        Trial(place=place, seed=0, fold=fold, score=score, loss=loss, rows=48)
        for place, (scores, loss) in enumerate(results)
        for fold, score in enumerate(scores)
    ]
    work = short()
    sweep = plan_sweep(work, variable(work, "Batch size"), (8, 16, 32)[: len(results)], 1)
    return sweep.changed(trials=trials)


def test_small_data_gets_folds_and_one_lucky_row_loses_to_a_lower_loss():
    sweep = on_folds(([1, 1, 1, 1, 1], 0.9), ([1, 1, 1, 1, 47 / 48], 0.1), ([0.8] * 5, 0.05))
    assert (sweep.folds, sweep.validation_rows) == (5, 240)
    assert sweep.conclusion() == (
        "16 did best, with a mean accuracy of 99.6%. It ties with 8, and has the lowest loss. "
        "32 did clearly worse."
    )


def test_a_difference_counts_only_if_it_holds_from_fold_to_fold():
    ours = [0.95, 0.6, 0.8, 0.7, 0.9]
    sweep = on_folds((ours, 1), ([s - 0.05 for s in ours], 1), ([0.7, 0.7, 0.7, 0.8, 0.7], 1))
    assert sweep.conclusion().endswith("from 32 may be only noise. 16 did clearly worse.")


def test_an_unstable_value_that_always_loses_is_clearly_worse():
    sweep = on_folds(([0.97, 0.98, 0.99, 0.98, 0.97], 1), ([0.9, 0.3, 0.9, 0.9, 0.9], 2))
    assert sweep.conclusion().endswith("16 did clearly worse.")
