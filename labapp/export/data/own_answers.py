"""Examples that are their own answers, as an autoencoder's are."""

from collections.abc import Callable

from labapp.data.dataset import Dataset
from labapp.data.noise import fixed_noise
from labapp.export.data.base import parts
from labapp.export.listing import Companions, Section, npz


def noise_functions(dataset: Dataset, companions: Companions | None) -> list[Callable[..., object]]:
    """What a program must borrow from the lab."""
    return [fixed_noise] if dataset.noise and companions else []


def end_load(section: Section, dataset: Dataset, companions: Companions) -> None:
    """The rest of `load`, once it has the clean inputs X."""
    section.add("answers = X.reshape(len(X), -1)  # the input itself, as one list", depth=1)
    if not dataset.noise:
        section.add("return X, answers", depth=1)
        return
    path = companions.path("rows.npz", lambda: npz(parts(dataset)))
    section.add(
        f"""
        with np.load({path}) as file:  # for scoring, each row has the same noise as in the lab
            return X + NOISE * fixed_noise(file[part], X.shape[1:]), answers""",
        depth=1,
    )
    section.block(f"""
        NOISE = {dataset.noise!r}  # its standard deviation

        def noisy(answers):  # for training, the noise is new at every step
            X = answers.reshape(-1, {", ".join(map(str, dataset.input_shape))})
            return X + NOISE * random.standard_normal(X.shape, np.float32)""")
