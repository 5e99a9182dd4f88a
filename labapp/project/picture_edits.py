"""Edits to the student's own pictures, and what they do to the network."""

from dataclasses import replace

from labapp.data.pictures.collection import Collection
from labapp.data.pictures.dataset import PictureDataset
from labapp.project.kept_settings import with_suggested
from labapp.project.templates import TEMPLATES, starts_pretrained
from labapp.project.work import Work


def _pictures_of(work: Work) -> PictureDataset:
    assert isinstance(work.dataset, PictureDataset)
    return work.dataset


def collection_of(work: Work) -> Collection:
    return Collection.of(_pictures_of(work), work.project.seed)


def with_collection(work: Work, collection: Collection) -> Work:
    """The weights start afresh. A template's network follows the data; the student's own stays."""
    from_scratch = not work.project.graph.has_pretrained
    choice = collection.choice_after(_pictures_of(work), work.project.seed, from_scratch)
    if work.project.borrowed:  # their weights are for these channels
        choice = choice.changed(colour=_pictures_of(work).choice.colour)
    edited = work.with_source(collection.pictures, choice, collection.sealed)
    name = _template_in_use(work)
    if name is None or work.project.borrowed or TEMPLATES[name].refusal(edited.dataset):
        return edited.with_class_weights_after(work)
    if name == "starter" and _suits_pretrained(edited) != _suits_pretrained(work):
        return edited.with_template(name)  # the first picture shows if these are photographs
    graph, training = TEMPLATES[name].build(edited.dataset)
    return edited.edited(with_suggested(edited.project, training, "chosen").with_graph(graph))


def _suits_pretrained(work: Work) -> bool:
    return starts_pretrained(work.dataset.source, work.project.data)


def _template_in_use(work: Work) -> str | None:
    dataset, graph = work.dataset, work.project.graph
    suited = (name for name, each in TEMPLATES.items() if not each.refusal(dataset))
    return next((name for name in suited if TEMPLATES[name].build(dataset)[0] == graph), None)


def with_same_pictures(work: Work, collection: Collection) -> Work:
    """Keeps the split and the weights. Only the names of the classes may differ."""
    old, pictures = _pictures_of(work), collection.pictures
    names = dict(zip(old.source.classes, pictures.classes, strict=True))
    target = old.encoder.target.changed(classes=tuple(map(names.get, old.encoder.target.classes)))
    project = work.project.changed(data=collection.choice_after(old, work.project.seed))
    project = work.keeping_sealed(project)
    assert isinstance(project.data, type(old.choice))
    dataset = PictureDataset(pictures, project.data, old.split, old.encoder.changed(target=target))
    return replace(work, project=project, dataset=dataset)
