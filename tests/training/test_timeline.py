from dataclasses import replace

import numpy as np
import pytest

from labapp.project import lab_file
from labapp.training import timeline
from labapp.training.checkpoint import Checkpoint
from labapp.training.timeline import Timeline, size_of
from tests.training.runs import assert_same_run, short_run, trained, with_settings


def kept(steps, values=4):
    past, weights = Timeline(), {"dense": {"W": np.zeros(values, np.float32)}}
    for step in steps:
        past = past.with_checkpoint(Checkpoint(weights, step))
    return past


def watched(work, steps=10**6):
    """Keeps a moment every few steps, as the window does."""
    trainer = work.trainer()
    last = trainer.steps + steps
    while not trainer.is_over and trainer.steps < last:
        trainer.run(steps=min(4, last - trainer.steps))
        work = work.advanced(trainer.checkpoint())
    return work


def eventful_run(**settings):
    work = watched(short_run(epochs=2, **settings), steps=7)
    work = watched(with_settings(work, learning_rate=0.9, batch_size=50))
    work = watched(with_settings(work, epochs=5), steps=8)
    return watched(with_settings(work, optimizer="momentum", epochs=7))


def test_a_long_run_is_thinned_evenly_and_keeps_its_start_and_latest_steps():
    steps = [moment.step for moment in kept(range(3000)).checkpoints]
    assert len(steps) == timeline.MOST_CHECKPOINTS
    assert steps[0] == 0
    assert steps[-30:] == list(range(2970, 3000))
    assert np.diff(steps).max() <= 2.5 * 3000 / len(steps)


def test_a_large_network_keeps_few_moments():
    moments = kept(range(60), values=2_000_000).checkpoints
    assert sum(map(size_of, moments)) <= timeline.MOST_BYTES
    assert (moments[0].step, moments[-1].step) == (0, 59)


@pytest.mark.parametrize("settings", [{}, {"keep_best": True}, {"schedule": "cosine"}])
def test_training_from_any_moment_reproduces_the_run_even_after_reopening(settings, tmp_path):
    work = eventful_run(**settings)
    lab_file.save(work.rewound(work.timeline.checkpoints[2]), tmp_path / "run.lab")
    reopened = lab_file.load(tmp_path / "run.lab")
    assert_same_run(reopened, work)
    for each in (work, reopened):
        assert len(each.timeline.checkpoints) > 8
        for moment in each.timeline.checkpoints:
            assert_same_run(trained(each.rewound(moment)), work)


def test_a_run_that_stopped_early_and_was_taken_further_is_reproduced():
    work = watched(short_run(epochs=40, patience=1, learning_rate=1))
    assert work.checkpoint.ending == "stopped-early"
    work = watched(with_settings(work, patience=3))
    assert_same_run(trained(work.rewound(work.timeline.checkpoints[0])), work)


def test_a_setting_changed_while_rewound_branches_from_there():
    work = watched(short_run())
    branch = with_settings(work.rewound(work.timeline.checkpoints[3]), learning_rate=0.5)
    assert branch.newest.step == 12
    direct = with_settings(trained(short_run(), steps=12), learning_rate=0.5)
    assert_same_run(trained(branch), trained(direct))


def test_a_run_cannot_be_retraced_across_weights_set_by_hand():
    work = watched(short_run(), steps=8)
    work = watched(work.at(replace(work.checkpoint, weights=short_run().checkpoint.weights)))
    before, edited = work.timeline.checkpoints[1:3]
    assert work.rewound(before).would_branch
    assert_same_run(trained(work.rewound(edited)), work)
