"""A setting is declared once, and its form, validation and file format all follow from that."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from labapp.errors import LabError
from labapp.words import plain, typed_number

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
SWITCH: Mapping[Any, str] = {False: "Off", True: "On"}


@dataclass(frozen=True, eq=False)
class Control:
    """How a form offers a setting. A setting without one stays out of forms."""

    labels: Mapping[Any, str] = field(default_factory=dict)  # values that go by a name
    suggestions: tuple[float, ...] = ()  # any other number in range can be typed
    advanced: bool = False

    def text(self, value: Any) -> str:
        if isinstance(value, tuple | dict):
            return (
                ", ".join(map(str, value.items() if isinstance(value, dict) else value)) or "None"
            )
        if value in self.labels:
            return self.labels[value]
        if isinstance(value, float) and 1e-9 < abs(value) < 1e9:  # 0.00003, and not 3e-05
            return np.format_float_positional(value, precision=10, fractional=False, trim="-")
        return f"{value + 0.0:.10g}" if isinstance(value, float) else str(value)

    def parse(self, text: str, kind: type) -> Any:
        """The value that typed text stands for. Text that means nothing is returned as it is."""
        named = {plain(label): value for value, label in self.labels.items()}
        if kind is bool:
            named |= {"no": False, "yes": True}
        if plain(text) in named:
            return named[plain(text)]
        if kind is tuple:
            return tuple(each.strip() for each in text.split(",") if each.strip())
        if kind not in (int, float):
            return text
        digits, is_percentage = text.strip().removesuffix("%"), text.strip().endswith("%")
        number = typed_number(digits, whole=kind is int)
        return text if isinstance(number, str) else number / 100 if is_percentage else number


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
    def kind_of(cls, name: str) -> type:
        """What a setting holds besides None: bool, int, float, tuple or str."""
        declared = cls.model_fields[name].annotation
        types = [get_origin(each) or each for each in (declared, *get_args(declared))]
        return next((kind for kind in (tuple, bool, int, float) if kind in types), str)

    @classmethod
    def control_of(cls, name: str) -> Control:
        """Of any setting, even one that is in no form. A switch gets its two labels."""
        control = cls.controls().get(name, Control())
        return replace(control, labels=SWITCH) if cls.kind_of(name) is bool else control

    @classmethod
    def text_of(cls, name: str, value: Any) -> str:
        return cls.control_of(name).text(value)

    @classmethod
    def parse_value(cls, name: str, text: str) -> Any:
        """`changed` checks the value afterwards."""
        return cls.control_of(name).parse(text, cls.kind_of(name))

    @classmethod
    def controls(cls) -> dict[str, Control]:
        return {
            name: marker
            for name, declared in cls.model_fields.items()
            for marker in declared.metadata
            if isinstance(marker, Control)
        }
