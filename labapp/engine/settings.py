"""A setting is declared once, and its form, validation and file format all follow from that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from labapp.errors import LabError

RULES = {
    "int_from_float": "a whole number",
    "int_parsing": "a whole number",
    "float_parsing": "a number",
    "finite_number": "a number",
    "greater_than": "more than {gt:,.10g}",
    "greater_than_equal": "at least {ge:,.10g}",
    "less_than": "less than {lt:,.10g}",
    "less_than_equal": "at most {le:,.10g}",
}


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
            rule = RULES.get(first["type"], "").format(**first.get("ctx", {}))
            raise LabError(
                f"{title} should be {rule}." if rule else f"{title}: {first['msg']}."
            ) from None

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
