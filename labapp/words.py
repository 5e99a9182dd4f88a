"""Small turns of phrase that every part of the lab shares."""

import math
import re


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def brief(value: float, digits: int = 3) -> str:
    """About `digits` significant figures, never rounding away whole units: 3800, 40.6, 0.0123."""
    if math.isnan(value):
        return "–"
    if 10 ** (digits - 1) <= abs(value) < 1e9:
        return f"{value:.0f}" if abs(value) < 1e4 else f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"


def plain(text: str) -> str:
    """For comparing names, whatever their case, spacing and hyphens."""
    return " ".join(re.sub(r"[-–_]", " ", text).casefold().split())


def typed_number(text: str, whole: bool = False) -> float | str:
    """The number, or else the text. A comma is a decimal point, unless it groups a `whole` number."""
    digits = text.strip().replace("−", "-")
    if whole and not digits.lstrip("-").startswith("0,"):
        digits = re.sub(r",(?=\d{3}\b)", "", digits)
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return text


def listed(texts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))
