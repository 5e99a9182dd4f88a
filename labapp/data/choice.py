"""What a student chooses about any kind of data."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from pydantic import Field

from labapp.data.split import SplitChoice
from labapp.engine.settings import Settings
from labapp.errors import LabError


class Options(NamedTuple):
    """What a command's options ask for. Columns go by name or position."""

    target: str | None = None
    features: Sequence[str] | None = None
    task: str | None = None
    entity: str | None = None
    log_target: bool = False
    window: int | None = None
    horizon: int | None = None


class DataChoice(Settings):
    kind: str
    sample: str | None = None  # shipped data goes by name; any other is kept in the project
    split: SplitChoice = Field(default_factory=SplitChoice)

    @classmethod
    def proposed(cls, source: Any, target: str | None = None) -> "DataChoice":
        raise NotImplementedError

    @property
    def sample_name(self) -> str | None:
        """Of the sample that this data is, or was made from."""
        return self.sample

    @property
    def renamable(self) -> tuple[str, ...]:
        """Entries of the stored source that can change while it stays the same data."""
        return ()

    def made_source(self) -> Any:
        """The data, if this choice alone is enough to make it."""
        return None

    def following(self, old: "DataChoice", source: Any) -> Self:
        """With what belongs to a network that is brought over from other data."""
        return self

    def gains_from_pretrained(self, source: Any) -> bool:
        """Whether a pretrained network is the best start, if its weights are here."""
        return False

    def for_pretrained(self, source: Any) -> Self:
        """As a pretrained network needs the data."""
        return self

    def for_scratch(self, source: Any) -> Self:
        """Undoes `for_pretrained`, which would make a network that starts from nothing slow."""
        return self

    def with_options(self, source: Any, options: Options) -> Self:
        if options.entity:
            raise LabError(f"--entity is for tagged sentences, and {source.name} holds none.")
        if options.log_target:
            raise LabError(f"--log-target is for a number to predict, and {source.name} has none.")
        if options.features or options.task == "regression":
            raise LabError(
                f"{source.name} is not a table: it has classes, and no features to choose."
            )
        return self

    def split_column(self, source: Any, method: str, name: str) -> str | None:
        """The column to order or group by. With no name, it is the likeliest."""
        if name:
            raise LabError(f"{source.name} is not a table, so it has no column to split by.")
        return None

    def described(self, source: Any) -> dict[str, Any]:
        """For `labapp inspect`, as JSON."""
        raise NotImplementedError
