"""Qt's SVG, rewritten so that programs other than web browsers draw it properly too."""

import re
from xml.dom.minidom import Element, parseString

from PySide6.QtCore import QPointF
from PySide6.QtGui import QTransform

FONTS = "Inter, Helvetica, Arial, sans-serif"
COORDINATES = {"path": "d", "polyline": "points"}
NUMBER = r"-?[\d.]+(?:e[+-]?\d+)?"


def portable(svg: bytes) -> bytes:
    # XML allows none of these, though a column's name may have them.
    drawing = parseString(re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", svg))
    for element in drawing.getElementsByTagName("*"):
        if element.hasAttribute("font-family"):
            element.setAttribute("font-family", FONTS)
        if element.tagName == "g" and element.hasAttribute("transform"):
            _move_transform_inside(element)
    return drawing.toxml("utf-8")


def _move_transform_inside(group: Element) -> None:
    """A plot's lines are in the data's units, with a "non-scaling" width that many programs ignore.

    Here they get the page's coordinates, so that their width needs no such rule.
    """
    matrix = group.getAttribute("transform")
    a, b, c, d, e, f = map(float, re.findall(NUMBER, matrix))
    transform = QTransform(a, b, c, d, e, f)

    def moved(pair: re.Match[str]) -> str:
        point = transform.map(QPointF(float(pair[1]), float(pair[2])))
        return f"{point.x():.2f},{point.y():.2f}"

    group.removeAttribute("transform")
    for shape in (each for each in group.childNodes if isinstance(each, Element)):
        name = COORDINATES.get(shape.tagName)
        if name and shape.getAttribute("vector-effect") == "non-scaling-stroke":
            shape.setAttribute(
                name, re.sub(f"({NUMBER}),({NUMBER})", moved, shape.getAttribute(name))
            )
            shape.removeAttribute("vector-effect")
        else:
            shape.setAttribute("transform", f"{matrix} {shape.getAttribute('transform')}".strip())
