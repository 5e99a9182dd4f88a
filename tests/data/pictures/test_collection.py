import numpy as np
import pytest
from PIL import Image

from labapp.data.pictures.collection_files import with_files
from labapp.data.pictures.drawings import as_drawing
from labapp.data.pictures.reading import read_pictures
from labapp.data.pictures.sketches import drawing, sheet
from labapp.errors import LabError
from labapp.export.data.pictures import picture_sizes, read_drawing
from labapp.project import lab_file
from labapp.project.experiments.recording import data_key
from labapp.project.picture_edits import collection_of, with_collection, with_same_pictures
from labapp.project.work import Work
from tests.data.pictures.collected import collected


@pytest.fixture(scope="module")
def work():
    return collected()


def parts(work):
    dataset = work.dataset
    return {
        dataset.source.pixels[row].tobytes(): part
        for part in ("train", "held_out", "sealed")
        for row in dataset.split.part(part)
    }


def reopened(work):
    return lab_file.from_bytes(lab_file.as_bytes(work), "a.lab")


def test_three_of_each_ten_are_held_out(work):
    assert np.bincount(work.dataset.answers[work.dataset.split.held_out]).tolist() == [3, 3, 3]


def test_no_edit_moves_another_picture(work):
    data, random = work.project.data, np.random.default_rng(1)
    work = reopened(work.with_data(data.changed(split=data.split.changed(sealed=True, seed=3))))
    known = parts(work)
    assert set(known.values()) == {"train", "held_out", "sealed"}
    for edit in (
        lambda old: old.with_added(0, [drawing("circle", random)]),
        lambda old: old.without([0, 13]),
        lambda old: old.with_moved([1, 2, 3], 2),
        lambda old: old.without_class(1),
    ):
        work = with_collection(work, edit(collection_of(work)))
        assert len(parts(work)) == work.dataset.source.rows
        assert all(known.setdefault(picture, part) == part for picture, part in parts(work).items())


def test_a_copy_joins_its_original(work):
    pixels = work.dataset.source.pixels
    more = with_collection(
        work, collection_of(work).with_added(0, [*pixels[:10]], for_training=True)
    )
    held_out = set(more.dataset.split.held_out.tolist())
    assert [row + 30 in held_out for row in range(10)] == [row in held_out for row in range(10)]


@pytest.mark.parametrize("each", [0, 2])
def test_too_few_pictures_are_saved_and_explained(each):
    work = reopened(collected(each))
    assert work.dataset.classes == ("circle", "triangle", "square")
    assert work.dataset.source.rows == 3 * each
    with pytest.raises(LabError, match="Add at least 3 pictures to each of two classes"):
        work.trainer()


def test_renaming_keeps_the_weights_and_the_runs(work):
    renamed = reopened(with_same_pictures(work, collection_of(work).with_renamed(0, " <b>圆 & ")))
    assert renamed.dataset.classes == ("<b>圆 &", "triangle", "square")
    assert data_key(renamed.dataset) == data_key(work.dataset)
    for name in ("square", " "):
        with pytest.raises(LabError):
            collection_of(work).with_renamed(0, name)


def test_a_file_is_prepared_as_the_drawings_were(work, tmp_path):
    sheet("square", np.random.default_rng(5), paper=255).save(path := tmp_path / "a.png")
    on_the_pad = drawing("square", np.random.default_rng(5))
    assert np.array_equal(read_pictures(path, work.dataset.source).pixels[0], on_the_pad)
    exported = read_drawing(path, picture_sizes(work.dataset))
    assert np.array_equal(exported, work.dataset.typed_example(on_the_pad).raw)


def test_a_photograph_is_not_redrawn():
    photograph = np.random.default_rng(0).integers(256, size=(60, 80, 1), dtype=np.uint8)
    assert as_drawing(photograph) is photograph
    assert as_drawing(np.full((60, 80, 3), 255, np.uint8)) is None


def test_folders_become_classes_and_bring_colour(tmp_path):
    for name in ("red", "blue"):
        (tmp_path / name).mkdir()
        Image.new("RGB", (300, 200), name).save(tmp_path / name / "a.png")
    (tmp_path / "red" / "b.png").write_text("not a picture")
    work = Work.of_sample("own-pictures")
    collection, skipped = with_files(collection_of(work), [tmp_path], 0, by_folder=True)
    dataset = with_collection(work, collection).dataset
    assert dataset.classes == ("blue", "red") and "Skipped 1 file" in skipped
    assert dataset.source.pixels.shape == (2, 160, 160, 3) and dataset.input_shape[2] == 3


@pytest.mark.slow
def test_a_template_follows_the_data_and_an_own_network_stays(work):
    random = np.random.default_rng(0)
    noise = [*random.integers(256, size=(400, 160, 160, 1), dtype=np.uint8)]
    more = collection_of(work).with_added(0, noise[:200]).with_added(1, noise[200:])
    assert with_collection(work, more).project.training.epochs < work.project.training.epochs
    graph = work.project.graph
    graph = graph.with_layer("convolution1", graph.layers["convolution1"].changed(filters=5))
    own = work.edited(work.project.changed(graph=graph))
    kept = with_collection(own, more).project
    assert (kept.graph, kept.training.epochs) == (graph, own.project.training.epochs)


def test_a_folder_is_read_for_a_collection_that_is_still_empty(tmp_path):
    empty = Work.of_sample("own-pictures").dataset.source
    sheet("circle", np.random.default_rng(0)).save(tmp_path / "one.png")
    assert read_pictures(tmp_path, empty).pixels.shape == (1, *empty.pixels.shape[1:])
