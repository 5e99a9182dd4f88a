"""Column names as people would say them: bill_length_mm is "bill length", in mm."""

import re

UNIT = re.compile(r"(.+?)(?: (mm|cm|km|mg|kg|g|ml|ms|kwh)| ?\(([^()]{1,12})\))")


def spoken(name: str) -> tuple[str, str]:
    """The name and its unit, which may be empty."""
    words = " ".join(name.replace("_", " ").split()) or name
    match = UNIT.fullmatch(words)
    return (match[1], match[2] or match[3]) if match else (words, "")


def with_unit(name: str) -> str:
    words, unit = spoken(name)
    return f"{words} ({unit})" if unit else words


def short_names(names: list[str]) -> list[str]:
    """Without units, unless only the units tell them apart."""
    short = [spoken(name)[0] for name in names]
    return short if len(set(short)) == len(short) else names
