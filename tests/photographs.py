"""A few pictures that are large enough to count as photographs."""

import os

import numpy as np

from labapp import pretrained_file
from labapp.data.kinds import proposed
from labapp.data.pictures.pictures import Pictures
from labapp.project.work import Work
from labapp.training.worker import in_bursts


def photographs(template=None):
    pixels = np.random.default_rng(0).integers(0, 256, (10, 50, 50, 3), np.uint8)
    pictures = Pictures("fruit", pixels, np.arange(10) % 2, ("apple", "pear"))
    return Work.start(pictures, proposed(pictures), template)


def trained(work, epochs=2):
    epochs = epochs or work.project.training.epochs
    work = work.edited(work.project.changed(training=work.project.training.changed(epochs=epochs)))
    trainer = work.trainer()
    for _ in in_bursts(trainer):
        pass
    return work.advanced(trainer.checkpoint())


def forget_weights():
    """As on a computer that never fetched them."""
    (pretrained_file.own_folder() / pretrained_file.NAME).unlink(missing_ok=True)
    pretrained_file._held = b""


def weights_seen(task, progress):
    progress(0)
    return os.getpid(), pretrained_file.is_here()
