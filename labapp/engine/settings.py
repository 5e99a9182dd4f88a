"""A setting is declared once, and its form, validation and file format all follow from that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from labapp.errors import LabError


@dataclass(frozen=True, eq=False)
class Control:
    """How a form offers a setting. A setting without one stays out of forms."""

    labels: Mapping[Any, str] = field(default_factory=dict)  # values that go by a name
    suggestions: tuple[float, ...] = ()  # any other number in range can be typed
    advanced: bool = False


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def changed(self, **changes: Any) -> Self:
        """A copy with some settings changed, and checked."""
        try:
            return type(self)(**(dict(self) | changes))
        except ValidationError as error:
            first = error.errors()[0]
            title = self.title_of(str(first["loc"][0])) if first["loc"] else "This"
            raise LabError(first["msg"].replace("Input", title, 1) + ".") from None

    @classmethod
    def title_of(cls, name: str) -> str:
        declared = cls.model_fields.get(name)
        return (declared and declared.title) or name.replace("_", " ").capitalize()

    @classmethod
    def controls(cls) -> dict[str, Control]:
        return {
            name: marker
            for name, declared in cls.model_fields.items()
            for marker in declared.metadata
            if isinstance(marker, Control)
        }
