"""What a student chooses about any kind of data."""

from pydantic import Field

from labapp.data.split import SplitChoice
from labapp.engine.settings import Settings


class DataChoice(Settings):
    kind: str
    sample: str | None = None  # shipped data goes by name; any other is kept in the project
    split: SplitChoice = Field(default_factory=SplitChoice)
