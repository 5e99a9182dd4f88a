"""A lesson's Markdown and maths, spelled out as ordinary text."""

import re
from xml.etree.ElementTree import Element, fromstring

LOWERED, RAISED = (str.maketrans("0123456789", to) for to in ("₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
MARKED = re.compile(
    r"\\(?P<escaped>[^\w\s])"
    r"|(?P<dollars>\$\$?)(?P<maths>[^$]{1,400})(?P=dollars)"
    r"|(?P<stars>\*\*?)(?P<stressed>[\w$][^*]*)(?P=stars)"
)


def plain_text(markdown: str) -> str:
    return MARKED.sub(_unmarked, markdown)


def _unmarked(found: re.Match[str]) -> str:
    if found["maths"]:
        return _formula(found["maths"])
    return found["escaped"] or plain_text(found["stressed"])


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
