"""A handout as HTML that loads nothing and runs nothing. Qt lays out the same HTML for paper."""

import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from html import escape

from PySide6.QtGui import QImage

from labapp.teaching.handouts import blocks
from labapp.ui.drawing.theme import LIGHT
from labapp.ui.files.picture_files import PICTURE_SCALE, Drawing, as_png
from labapp.ui.handouts.figures import diagram_image, formula_image

LONGEST_CELL, WIDEST_PICTURE, TALLEST_PICTURE = 2000, 680, 380
SHORT_WORD = 12  # letters; a crowded table must not break a number
RANGE = re.compile(r"\(\S+ to \S+\)$")
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = f"""
h1, h2, .strong, th, .number {{ font-weight: 600 }}
h2 {{ color: {LIGHT.accent} }}
p {{ margin: 4px 0 0; white-space: pre-wrap }}
.strong {{ margin-top: 7px }}
.whole {{ white-space: pre }}
.figure {{ margin-top: 10px }}
.muted {{ color: {LIGHT.muted} }}
table {{ border-collapse: collapse; margin-top: 6px }}
th, .cell {{ border: 1px solid {LIGHT.faint}; padding: 2px 6px; vertical-align: middle }}
th {{ background: {LIGHT.well} }}
"""
SCREEN_STYLE = f"""
html {{ color-scheme: only light }}
body {{ font: 15px/1.45 Inter, system-ui, sans-serif; color: {LIGHT.ink}; background: white;
  max-width: 780px; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }}
h2 {{ font-size: 1.2em; margin: 1.4em 0 .3em }}
table, .muted {{ font-size: .9em }}
.caption {{ font-weight: 600; margin-top: 1.2em }}
table {{ display: block; overflow-x: auto }}
img {{ max-width: 100%; height: auto }}
h1 {{ line-height: 1.2 }}
.beside {{ padding: 0 16px 0 0; box-sizing: border-box }}
.range {{ display: block; white-space: nowrap }}
@media screen and (max-width: 720px) {{
  body {{ margin: 1em auto; padding: 0 .6em }}
  .cell {{ font-size: 12px; padding: 2px 4px }}
  .beside {{ display: block; width: auto; padding: 0 }}
}}
@media print {{
  body {{ font-size: 12px; margin: 0; padding: 0 }}
  table {{ display: table; break-inside: avoid }}
  .cell, .muted {{ font-size: 11px }}
  h2, .strong, .caption {{ break-after: avoid }}
}}
"""


def as_html(handout: blocks.Handout) -> str:
    def data_url(picture: QImage | Drawing) -> str:
        image = picture.image() if isinstance(picture, Drawing) else picture
        return f"data:image/png;base64,{b64encode(as_png(image)).decode()}"

    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(handout.title)}</title>",
            f"<style>{STYLE}{SCREEN_STYLE}</style>\n</head>\n<body>",
            *(element(block, data_url) for block in handout.blocks),
            "</body>\n</html>\n",
        ]
    )


def element(block: blocks.Block, url_of: Callable[[QImage | Drawing], str]) -> str:
    def img(image: QImage, description: str) -> str:
        size = image.deviceIndependentSize().toSize()
        sized = f'width="{size.width()}" height="{size.height()}"'
        return f'<img alt="{escape(description)}" {sized} src="{url_of(image)}">'

    match block:
        case blocks.Text(text, style):
            tag = {"title": "h1", "heading": "h2"}.get(style, "p")
            return f'<{tag} class="{style}">{"<br>".join(escape(text).splitlines())}</{tag}>'
        case blocks.Maths(formulas):
            return f"<div>{' '.join(img(formula_image(each), each) for each in formulas)}</div>"
        case blocks.Table(headings, rows, title):
            head = f"<thead>{_row(block, headings, 'th')}</thead>" if headings else ""
            table = f"<table>{head}{''.join(_row(block, each, 'td') for each in rows)}</table>"
            return f'<p class="caption">{escape(title)}</p>{table}' if title else table
        case blocks.Beside(parts):
            cells = "".join(f"<td {_place(each)}>{element(each, url_of)}</td>" for each in parts)
            return f"<table><tr>{cells}</tr></table>"
        case blocks.Diagram():
            return f'<p align="center">{img(diagram_image(block), "The network")}</p>'
        case blocks.Figure(drawing, width, title, about):
            size = f'width="{width}" height="{drawing.size.height()}"'
            picture = (
                f'<p class="figure"><img alt="{escape(title)}" {size} src="{url_of(drawing)}"></p>'
            )
            name = f'<span class="number">{escape(title)}</span>'
            return f'{picture}<p class="muted">{name}{escape(about and f" · {about}")}</p>'
        case blocks.Picture(png, description):
            image = QImage.fromData(png)
            too_large = image.width() / WIDEST_PICTURE, image.height() / TALLEST_PICTURE
            image.setDevicePixelRatio(max(PICTURE_SCALE, *too_large))
            return f"<p>{img(image, description)}</p>"


def _place(part: blocks.Table | blocks.Figure) -> str:
    if isinstance(part, blocks.Figure):  # its caption wraps to its width
        return f'class="beside" width="{part.width + 16}" valign="top"'
    return 'class="beside"'


def _row(table: blocks.Table, cells: Sequence[str], tag: str) -> str:
    def cell(place: int, text: str) -> str:
        text = escape(text[:LONGEST_CELL] + ("…" if len(text) > LONGEST_CELL else ""))
        align = "center" if place and table.kind != "words" else "left"
        kind = "blank" if table.kind == "answers" and tag == "td" and not text else table.kind
        whole = " whole" if len(text) <= SHORT_WORD and " " not in text else ""
        text = RANGE.sub(r'<span class="range">\g<0></span>', text)
        return f'<{tag} class="cell {kind}{whole}" align="{align}">{text}</{tag}>'

    return f"<tr>{''.join(cell(place, text) for place, text in enumerate(cells))}</tr>\n"
