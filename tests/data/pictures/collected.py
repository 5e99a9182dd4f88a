import numpy as np

from labapp.data.pictures.sketches import SHAPES, drawing
from labapp.project.picture_edits import collection_of, with_collection
from labapp.project.work import Work


def collected(each=10, seed=0):
    work, random = Work.of_sample("own-pictures"), np.random.default_rng(seed)
    collection = collection_of(work).with_class()
    for label, shape in enumerate(SHAPES):
        new = [drawing(shape, random) for _ in range(each)]
        collection = collection.with_renamed(label, shape).with_added(label, new, drawn=True)
    return with_collection(work, collection)
