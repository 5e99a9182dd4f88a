"""Scores can be ranked only if the networks were asked the same question."""

from labapp.data.choice import DataChoice

NOT_RECONSTRUCTED = {"split", "target", "noise", "augmentation", "sample"}


def _question(data: DataChoice) -> dict[str, object]:
    """Each part is under the words that tell a student that it differs."""
    settings = dict(data)
    task = {"another task": (data.kind, settings.get("task"))}
    if settings.get("task") == "reconstruction":
        inputs = {name: each for name, each in settings.items() if name not in NOT_RECONSTRUCTED}
        return task | {"other inputs to reconstruct": inputs, "other noise": settings["noise"]}
    return task | {
        "another target": {settings.get("target"), *settings.get("more_targets", ())},
        "other tags to find": (settings.get("tag_column"), settings.get("entity")),
        "another horizon": settings.get("horizon"),
    }


def other_question(ours: DataChoice, theirs: DataChoice) -> str:
    """Such as "another horizon". Empty if the question is the same."""
    other = _question(theirs)
    return next((words for words, part in _question(ours).items() if other.get(words) != part), "")
