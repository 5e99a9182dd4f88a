"""The coach on a folder of real tables. Sealed rows, which it never sees, say what is true."""

import json
from collections import Counter, defaultdict

import numpy as np

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.reading import read_table
from labapp.project.work import Work
from labapp.tasks.scoring import baselines, evaluate
from labapp.teaching.coach import judge
from tests.teaching.planted import altered, from_arrays, layers, trained, with_biases

MOST_ROWS = 3000  # of a table in which faults are planted
HARM = 0.2  # in accuracy or R²: a planted fault counts only if it costs this much


def said(work, part):
    return evaluate(work.network(), work.task, work.dataset.split.part(part))


def gap(work):
    return said(work, "train").score - said(work, "sealed").score


def lowest_recall(work):
    sealed = said(work, "sealed")
    return min(sealed.right[sealed.answers == each].mean() for each in np.unique(sealed.answers))


def is_healthy(work):
    guess, *others = (
        each.score for each in baselines(work.task, work.dataset.split.sealed).values()
    )
    score = said(work, "sealed").score
    finds_every_class = not work.dataset.classes or lowest_recall(work) >= 0.5
    return gap(work) < 0.1 and score > max(guess + 0.1, max(others) - 0.05) and finds_every_class


def runs(default, seed):
    """Each trained run that counts, under the fault that the coach should name."""
    default = trained(default)
    if is_healthy(default):
        yield "healthy", default
    elif gap(default) > HARM:
        yield "unplanted gap", default

    dataset, random = default.dataset, np.random.default_rng(seed)
    rows = random.permutation(np.concatenate(list(vars(dataset.split).values())))[:MOST_ROWS]
    X, y = dataset.inputs(rows), dataset.answers[rows]

    def start(X=X, y=y, **split):
        # The rows are shuffled, so a split in order has no drift unless it is planted.
        return from_arrays(X, y, None, seed, method="order", sealed=True, **split)

    plain = start()
    usual = said(trained(plain), "sealed").score
    spoilt = {
        "divergence": altered(plain, optimizer="sgd", learning_rate=30, schedule="constant"),
        "small learning rate": altered(plain, learning_rate=1e-5),
        "dead ReLUs": with_biases(lambda _: plain.reset(), -100)(),
        "vanishing gradients": altered(
            plain, layers(6, 8, "sigmoid"), optimizer="sgd", learning_rate=0.03, l2=0
        ),
        "heavy penalty": altered(plain, l2=3),
        "underfitting": altered(plain, layers(1, 1, "tanh")),
        "baseline": altered(start(X=random.permutation(X)), []),
    }
    for fault, work in spoilt.items():
        work = trained(work)
        if not said(work, "sealed").score > usual - HARM:
            yield fault, work

    work = trained(altered(start(training_rows=60), layers(2, 64), l2=0, epochs=300))
    if gap(work) > HARM:
        yield "overfitting", work

    is_late = np.arange(len(y)) >= 0.7 * len(y)
    other = (
        np.where(random.random(len(y)) < 0.5, np.roll(y, 1), y) if dataset.classes else y + y.std()
    )
    work = trained(start(y=np.where(is_late, other, y)))
    if said(work, "sealed").score - said(work, "held_out").score > HARM:
        yield "drift", work

    noise = 0.01 * y.std() * random.normal(size=len(y))
    yield "leakage", trained(start(X=np.column_stack([X, y + noise])))

    if dataset.classes:
        positive = y == np.bincount(y).argmax()
        kept = ~positive | (random.random(len(y)) < 0.08 * (~positive).sum() / positive.sum())
    else:
        positive, kept = y > np.quantile(y, 0.93), np.ones(len(y), bool)
    if positive[kept].sum() >= 10:
        work = trained(from_arrays(X[kept], positive[kept], None, seed, sealed=True))
        if lowest_recall(work) < 0.5:
            yield "rare class", work


def opened(path, facts, seed):
    table = read_table(path)
    target = facts["target"]
    name = table.columns[target].name if isinstance(target, int) else target
    choice = TableChoice.proposed(table, name).changed(task=facts["task"])
    return Work.start(table, choice.changed(split=choice.split.changed(sealed=True)), seed=seed)


def measure(folder, skipped, seeds):
    heard = defaultdict(Counter)
    for name, facts in json.loads((folder / "expected.json").read_text("utf-8")).items():
        for seed in () if name in skipped else seeds:
            for truth, work in runs(opened(folder / name, facts, seed), seed):
                verdict = judge(work)
                word = verdict.fault or ("green" if verdict.is_sound else "cannot tell")
                if truth == "heavy penalty" and verdict.fix and "Lighten" in verdict.fix.label:
                    word = truth  # it has no fault name of its own
                heard[truth][word] += 1
                if word != ("green" if truth == "healthy" else truth):
                    print(f"{name}, seed {seed}, {truth}: {verdict.headline}", flush=True)
    print("| truth | runs | named | green | cannot tell | another fault |\n" + "|---" * 6 + "|")
    for truth, words in heard.items():
        counts = [words.total(), *(words.pop(key, 0) for key in (truth, "green", "cannot tell"))]
        others = ", ".join(f"{word} {count}" for word, count in words.most_common())
        print("|", " | ".join(map(str, (truth, *counts, others))), "|")
