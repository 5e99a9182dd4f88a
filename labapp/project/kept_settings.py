"""What a template does to the training settings. A fair comparison changes one thing at a time."""

from typing import Literal

from labapp.project.project import Project
from labapp.training.settings import TrainingSettings

Keep = Literal["chosen", "all", "none"]
# A learning rate that suits one optimizer can be a hundred times too large for another, and
# the best rate depends on the batch size. Whoever sets one of these has accepted the others.
GO_TOGETHER = {"learning_rate", "optimizer", "batch_size"}


def chosen_settings(project: Project) -> set[str]:
    """The training settings that the student has changed from what a template gave."""
    if (given := project.suggested) is None:
        return set()
    chosen = {name for name, value in project.training if (name, value) not in given.items()}
    return chosen | GO_TOGETHER if chosen & GO_TOGETHER else chosen


def with_suggested(project: Project, training: TrainingSettings, keep: Keep) -> Project:
    """The project with a template's training settings, except for those that it keeps."""
    every = set(TrainingSettings.model_fields)
    kept = {"chosen": chosen_settings(project), "all": every, "none": set()}[keep]
    given = {name: value for name, value in training if name not in kept}
    return project.changed(training=project.training.changed(**given), suggested=given)


def changes_text(old: Project, new: Project) -> str:
    """Which training settings a template changed, and which of the student's it kept."""
    title, text = TrainingSettings.title_of, TrainingSettings.text_of
    changed = [
        f"{title(name)} {text(name, before)} → {text(name, after)}"
        for name, before in old.training
        if (after := getattr(new.training, name)) != before
    ]
    if not changed:
        return "The training settings are unchanged."
    kept = [title(name) for name, _ in new.training if name in chosen_settings(new)]
    return f"Changed: {', '.join(changed)}." + (f" Kept: {', '.join(kept)}." if kept else "")
