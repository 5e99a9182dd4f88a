"""Language models with their default settings, beside the n-grams: held-out nats a token.

python -m tests.benchmarks.language [SAMPLE_OR_FILE ...] [--template transformer] [--words]
"""

import argparse
import time
from pathlib import Path

import numpy as np

from labapp.data.samples import SAMPLES
from labapp.data.text.choice import TextChoice
from labapp.data.text.text import Text, cleaned
from labapp.project.work import Work
from labapp.tasks import scoring
from labapp.teaching.coach import judge
from labapp.training.threads import limit_blas_threads

TEMPLATES = ("transformer", "lstm-writer", "bigram")
RIVALS = ("bigram", "trigram", "5-gram")


def opened(name):
    if name in SAMPLES:
        return SAMPLES[name].load()
    text = Text(Path(name).name, cleaned(Path(name).read_text("utf-8", errors="replace")))
    return text, TextChoice.proposed(text)


def measure(name, template, unit):
    """The lowest point of the held-out curve only shows how much was lost to overfitting."""
    text, choice = opened(name)
    work, started = Work.start(text, choice.changed(unit=unit), template), time.process_time()
    trainer = work.trainer()
    trainer.run()
    work, trained = work.at(trainer.checkpoint()), time.process_time()
    verdict, judged = judge(work), time.process_time()
    history = work.checkpoint.history
    losses = history["held_out_loss"][history["epoch"] % 1 == 0]
    ngrams = scoring.baselines(work.task, work.dataset.split.held_out)
    rivals = ", ".join(f"{each} {np.log(ngrams[each].score):.3f}" for each in RIVALS)
    print(
        f"{text.name} ({len(text.text):,} characters), {template}, by {unit}: {losses[-1]:.3f} "
        f"(lowest {losses.min():.3f}); {rivals}; {trainer.epoch} epochs, {trainer.steps:,} steps, "
        f"{trained - started:.0f} s\n  coach ({judged - trained:.1f} s): {verdict.headline}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("texts", nargs="*", default=["shakespeare", "first-names"])
    parser.add_argument("--template", action="append", choices=TEMPLATES, help="default: all")
    parser.add_argument("--words", action="store_true", help="by words, and not by characters")
    arguments = parser.parse_args()
    limit_blas_threads()
    for name in arguments.texts:
        for template in arguments.template or TEMPLATES:
            measure(name, template, "word" if arguments.words else "character")
