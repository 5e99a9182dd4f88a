"""Entity F1 on people, through the command line, on the samples and on a tagged file.

python tests/benchmarks/sentences.py FILE.conll
"""

import argparse
import io
import json
from contextlib import redirect_stdout
from statistics import mean

from labapp.cli.main import main
from labapp.data.samples import SAMPLES
from labapp.data.sentences.people import people
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate

SEEDS = (0, 1, 2)


def train(*words):
    with redirect_stdout(io.StringIO()) as printed:
        assert main(["train", *map(str, words), "--json"]) == 0
    return json.loads(printed.getvalue())


def report(title, *words):
    results = [train(*words, "--seed", seed) for seed in SEEDS]
    scores = [result["metrics"]["entity_f1_by_type"]["PER"] for result in results]
    overall = mean(result["metrics"]["entity_f1"] for result in results)
    rule = mean(result["baselines"]["every_capitalised_word_is"]["entity_f1"] for result in results)
    print(
        f"{title:28} people {mean(scores):.3f} ({', '.join(f'{f1:.3f}' for f1 in scores)})  "
        f"all tagged {overall:.3f}  capitals rule {rule:.3f}",
        flush=True,
    )


def report_unseen(domain):
    source, choice = people(unseen=domain), SAMPLES["people"].load()[1]
    split = choice.split.changed(held_out_from=source.test_from)
    work = Work.start(source, choice.changed(sample=None, split=split), "deep-tagger")
    trainer = work.trainer()
    trainer.run()
    network = work.at(trainer.checkpoint()).network()
    score = evaluate(network, work.task, work.dataset.split.held_out).score
    print(f"{domain + ', unseen':28} people {score:.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    file = parser.parse_args().file
    report("people, deep-tagger", "people")
    report("people, lstm-tagger", "people", "--template", "lstm-tagger")
    report("people, rnn-tagger", "people", "--template", "rnn-tagger")
    report_unseen("crossner-science")
    report("file, all types", file, "--held-out", 0.2)
    report("file, people only", file, "--held-out", 0.2, "--entity", "PER")
    report("names, scored on the file", "names", "--held-out", file)
    report("names, lstm-tagger", "names")
    report("names, rnn-tagger", "names", "--template", "rnn-tagger")
