"""A lesson's Markdown and maths, spelled out as ordinary text."""

import re
from xml.etree.ElementTree import Element, fromstring

from labapp.teaching.lessons.markup import PUNCTUATION, escaped, rewritten

LOWERED, RAISED = (str.maketrans("0123456789", to) for to in ("₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
MARKED = re.compile(
    rf"\\(?P<escaped>[{PUNCTUATION}])"
    r"|`(?P<code>[^`\n]+)`"
    r"|(?P<stars>\*\*?)(?![\s*])(?P<stressed>(?:\\.|[^*\\])+)(?<!\s)(?P=stars)"
)


def plain_text(markdown: str) -> str:
    return MARKED.sub(_unmarked, rewritten(markdown, str, lambda latex: escaped(_formula(latex))))


def choice_text(choice: str) -> str:
    """A choice is not Markdown, but it may hold maths."""
    return rewritten(choice, str, _formula)


def _unmarked(found: re.Match[str]) -> str:
    return found["escaped"] or found["code"] or MARKED.sub(_unmarked, found["stressed"])


def _formula(latex: str) -> str:
    from ziamath.zmath import tex2mml

    try:
        return " ".join(_spelled(fromstring(tex2mml(latex))).split())
    except Exception:  # a lesson's LaTeX can be wrong in more ways than the typesetter names
        return latex


def _spelled(element: Element) -> str:
    parts, text = [_spelled(each) for each in element], element.text or ""
    match element.tag.rpartition("}")[2], parts:
        case "mfrac", [above, below]:
            return f"({_grouped(above)}/{_grouped(below)})"
        case "msub" | "msubsup", [base, low, *high]:
            low = low.translate(LOWERED) if low.isdigit() else f"_{_grouped(low)}"
            return base + low + "".join(map(_power, high))
        case "msup", [base, high]:
            return base + _power(high)
        case "msqrt", _:
            return f"√({''.join(parts)})"
    return f" {text} " if text and text in "=+←→<>≤≥≈×" else text + "".join(parts)


def _power(text: str) -> str:
    return text.translate(RAISED) if text.isdigit() else f"^{_grouped(text)}"


def _grouped(text: str) -> str:
    return text if text.isalnum() or text.startswith("(") else f"({text})"
