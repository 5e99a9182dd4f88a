import io
from itertools import product

import numpy as np
import pytest
from PIL import Image

from labapp.data.kinds import fit_dataset, joined, leaks, proposed
from labapp.data.pictures.pictures import Pictures
from labapp.data.sentences.reading import as_sentences
from labapp.data.tables.generated import repainted
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import make_table
from labapp.project import lab_file
from labapp.project.table_edits import with_table
from labapp.project.work import Work

COUNT = 60
LABELS = np.random.default_rng(0).integers(2, size=COUNT)
NAMES = ["uv"[label] for label in LABELS]


def rows_twice():
    numbers = np.tile(np.random.default_rng(0).normal(size=(3, COUNT)).round(3), 2)
    return make_table(
        "rows",
        dict(zip("abc", numbers, strict=True)) | {"id": np.arange(2 * COUNT), "label": NAMES * 2},
    )


def texts_twice():
    words = np.random.default_rng(0).choice(["cat", "dog", "sun", "red", "sea", "big"], (COUNT, 9))
    texts = [" ".join(each) for each in words]
    again = [f"{text.capitalize()}!" for text in texts]
    return as_sentences(
        make_table("texts", {"text": texts + again, "label": NAMES * 2}), "text", "label"
    )


def pictures_twice():
    def saved_again(picture):
        Image.fromarray(picture).save(file := io.BytesIO(), "JPEG", quality=90)
        return np.asarray(Image.open(file))

    small = np.random.default_rng(0).integers(256, size=(COUNT, 4, 4), dtype=np.uint8)
    first = [np.asarray(Image.fromarray(each).resize((32, 32))) for each in small]
    pixels = np.stack([*first, *first[:30], *map(saved_again, first[30:])])[..., None]
    return Pictures("pictures", pixels, np.tile(LABELS, 2).astype(np.int32), ("u", "v"))


def fitted(source, validation=False, **split):
    choice = proposed(source)
    return fit_dataset(source, choice.changed(split=choice.split.changed(**split)), 0, validation)


@pytest.mark.parametrize("make", [rows_twice, texts_twice, pictures_twice])
def test_copies_stay_on_one_side(make):
    dataset = fitted(make(), validation=True, sealed=True)
    parts = [set(rows % COUNT) for rows in vars(dataset.split).values()]
    assert sum(map(len, parts)) == COUNT
    assert len(dataset.split.held_out) == 36
    assert not leaks(dataset)
    (leak,) = leaks(fitted(make(), copies_together=False))
    assert leak.fixed.split.copies_together


@pytest.mark.parametrize("make", [rows_twice, texts_twice, pictures_twice])
def test_copies_in_a_held_out_file_are_counted(make):
    source = make()
    (leak,) = leaks(fitted(joined(source, source, proposed(source)), held_out_from=source.rows))
    assert leak.leak.startswith(f"{source.rows} copies")


@pytest.mark.parametrize(("bits", "times"), [(2, 50), (4, 10), (7, 6)])
def test_a_truth_table_is_split_so_that_it_can_be_learned(bits, times):
    X = np.array([*product([0, 1], repeat=bits)] * times)
    table = make_table(
        "parity", {f"x{n}": each for n, each in enumerate(X.T)} | {"y": X.sum(1) % 2}
    )
    dataset = fitted(table)
    assert len(set(dataset.split.train % 2**bits)) >= 0.98 * 2**bits
    assert not leaks(dataset)


def dated(dates, values):
    noise = np.random.default_rng(1).normal(size=len(dates))
    lines = (f"{d},{n:.3f},{v:.3f}\n" for d, n, v in zip(dates, noise, values, strict=True))
    return read_text("when,noise,value\n" + "".join(lines), "series")


DAYS = np.datetime64("2020-01-01") + np.arange(200).astype("m8[D]")
UNEVEN = np.datetime64("1950-01-01") + np.sort(
    np.random.default_rng(0).choice(20_000, 200, False)
).astype("m8[D]")
WALK = np.random.default_rng(0).normal(size=200).cumsum()


@pytest.mark.parametrize(
    "dates", [DAYS, UNEVEN, np.repeat(DAYS[:50], 4)], ids=["daily", "uneven", "panel"]
)
@pytest.mark.parametrize(
    "order",
    [slice(None), slice(None, None, -1), np.random.default_rng(0).permutation(200)],
    ids=["oldest first", "newest first", "shuffled"],
)
def test_a_dated_series_is_split_in_time_order(dates, order):
    table = dated(dates[order], WALK[order])
    dataset = fitted(table)
    assert dates[order][dataset.split.train].max() < dates[order][dataset.split.held_out].min()
    assert not leaks(dataset)
    (leak,) = leaks(fitted(table, method="random", column=None))
    assert leak.fixed == dataset.choice


def test_a_column_of_years_makes_a_series_too():
    table = make_table(
        "years", {"Year": np.arange(2020, 1950, -1), "x": WALK[:70], "z": WALK[70:140]}
    )
    assert fitted(table).split.held_out.tolist() == list(range(21))


@pytest.mark.parametrize(
    ("heading", "written"),
    [
        ("time_s", lambda n: n / 2),
        ("day", lambda n: n),
        ("month", lambda n: 199501 + n // 12 * 100 + n % 12),
        ("when", lambda n: f"{1950 + n // 4}Q{n % 4 + 1}"),
        ("when", lambda n: f"{2015 + n // 50}-W{n % 50 + 1:02}"),
        ("when", lambda n: f"{n // 60:02}:{n % 60:02}:00"),
    ],
)
def test_other_ways_to_write_time(heading, written):
    lines = (f"{written(n)},{n * 37 % 101},{WALK[n]:.3f}\n" for n in reversed(range(200)))
    dataset = fitted(read_text(f"{heading},noise,value\n" + "".join(lines), "series"))
    assert dataset.split.held_out.tolist() == list(range(60))


def test_copies_that_differ_in_a_cell_or_two_stay_together():
    numbers = np.tile(np.random.default_rng(0).normal(size=(8, COUNT)).round(3), 2)
    numbers[:2, COUNT:] = numbers[:2, COUNT:].round(1)
    columns = dict(zip("abcdefgh", numbers, strict=True))
    dataset = fitted(make_table("t", columns | {"from": sorted("xy" * COUNT), "label": NAMES * 2}))
    assert set(dataset.split.train % COUNT).isdisjoint(dataset.split.held_out % COUNT)


def test_a_bare_truth_table_is_trained_on_whole():
    assert len(fitted(read_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "xor")).split.train) == 4


def test_dates_of_birth_are_no_series():
    order = np.random.default_rng(0).permutation(200)
    income = np.arange(200) + np.random.default_rng(2).normal(0, 30, 200)
    assert proposed(dated(UNEVEN[order], income[order])).split.method == "random"
    assert Work.of_sample("penguins-raw").project.data.split.method == "random"


@pytest.mark.parametrize("ids", [np.arange(COUNT), [f"P{n}" for n in range(COUNT)]])
def test_rows_that_share_an_id_stay_on_one_side(ids):
    x = np.random.default_rng(0).normal(size=4 * COUNT)
    ids = np.tile(ids, 4) if isinstance(ids, np.ndarray) else ids * 4
    dataset = fitted(make_table("visits", {"patient_id": ids, "x": x, "label": NAMES * 4}))
    assert set(dataset.split.train % COUNT).isdisjoint(dataset.split.held_out % COUNT)
    assert dataset.choice.features == ("x",)


def with_split(work, **changes):
    choice = work.project.data
    return work.with_data(choice.changed(split=choice.split.changed(**changes)))


def test_the_training_seed_leaves_the_split_alone():
    work = Work.of_sample(seed=3)
    other = work.edited(work.project.changed(seed=4))
    assert np.array_equal(other.dataset.split.held_out, work.dataset.split.held_out)
    assert not np.array_equal(Work.of_sample(seed=4).dataset.split.train, work.dataset.split.train)


@pytest.mark.parametrize(
    "change",
    [
        lambda work: with_split(work, seed=7),
        lambda work: with_split(work, held_out=0.5),
        lambda work: with_split(work, method="order", column="year"),
        lambda work: with_split(work, training_rows=12),
        lambda work: with_split(with_split(with_split(work, sealed=False), seed=2), sealed=True),
        lambda work: with_split(work, seed=None).edited(work.project.changed(seed=9)),
        lambda work: work.with_data(work.project.data.with_target(work.dataset.table, "island")),
        lambda work: with_split(lab_file.from_bytes(lab_file.as_bytes(work), "saved"), seed=7),
    ],
)
def test_sealed_rows_stay_sealed_whatever_else_changes(change):
    work = with_split(Work.of_sample(), sealed=True)
    split = change(work).dataset.split
    assert np.array_equal(split.sealed, work.dataset.split.sealed)
    assert len(set(split.every_row)) == split.rows >= 342


def test_sealed_points_stay_sealed_when_others_are_erased():
    work = with_split(Work.of_sample("blobs"), sealed=True)
    table = work.dataset.table
    erased = with_table(
        work, repainted(table, np.array([[0, -1.7]]), None, 0.5), work.dataset.choice
    )
    before, after = (
        {each.dataset.table.cells_of(row) for row in each.dataset.split.sealed}
        for each in (work, erased)
    )
    assert len(after) > 30 and after <= before


def test_the_old_target_becomes_a_feature():
    table = rows_twice()
    assert proposed(table).with_target(table, "a") == proposed(table, "a")


def test_rows_that_only_share_their_gaps_are_not_copies():
    random = np.random.default_rng(0)
    sparse = {name: [*random.permutation(60), *[""] * 240] for name in "abcd"}
    labels = [*NAMES, *"u" * 240]
    table = make_table("rows", sparse | {"e": random.normal(size=300).round(6), "label": labels})
    assert fit_dataset(table, proposed(table), 0, False).copies().tolist() == [*range(300)]
