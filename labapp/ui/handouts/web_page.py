"""A report as one HTML file that loads nothing and runs nothing."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPaintDevice, QPainter

from labapp.teaching.handouts.blocks import Beside, Block, Chart, Handout, Picture, Table, Text
from labapp.ui.drawing.theme import LIGHT
from labapp.ui.files.picture_files import PICTURE_SCALE, as_image, as_png
from labapp.ui.handouts.figures import CHART_HEIGHT, draw_chart

CHART = QSize(370, CHART_HEIGHT + 20)
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = f"""
body {{ font: 15px/1.45 Inter, system-ui, sans-serif; color: {LIGHT.ink}; background: white;
  max-width: 780px; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }}
h2 {{ color: {LIGHT.accent}; font-size: 1.2em; margin: 1.4em 0 .3em }}
p {{ margin: .35em 0; white-space: pre-wrap }}
.strong {{ font-weight: 600; margin-top: .8em }}
.muted {{ color: {LIGHT.muted}; font-size: .9em }}
table {{ border-collapse: collapse; margin: .6em 0; font-size: .9em; display: block; overflow-x: auto }}
th, td {{ border: 1px solid {LIGHT.edge}; padding: .2em .6em; text-align: left }}
th {{ background: {LIGHT.well} }}
img {{ max-width: 100% }}
"""


def as_html(handout: Handout) -> str:
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(handout.title)}</title>\n<style>{STYLE}</style>\n</head>\n<body>",
            *map(_element, handout.blocks),
            "</body>\n</html>\n",
        ]
    )


def _element(block: Block) -> str:
    match block:
        case Text(text, style):
            tag = {"title": "h1", "heading": "h2"}.get(style, "p")
            return f'<{tag} class="{style}">{escape(text)}</{tag}>'
        case Table(headings, rows):
            return f"<table>{_row('th', headings)}{''.join(_row('td', r) for r in rows)}</table>"
        case Beside(parts):
            return f"<div>{' '.join(map(_element, parts))}</div>"
        case Chart():
            return _element(_drawn(block))
        case Picture(png, description):
            source = f"data:image/png;base64,{b64encode(png).decode()}"
            width = QImage.fromData(png).width() // PICTURE_SCALE
            return f'<img alt="{escape(description)}" width="{width}" src="{source}">'
    raise TypeError(f"{type(block).__name__} is only for paper")


def _row(tag: str, cells: Sequence[str]) -> str:
    inner = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)
    return inner and f"<tr>{inner}</tr>\n"


def _drawn(chart: Chart) -> Picture:
    def paint(device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            paper = QRectF(0, 0, CHART.width(), CHART.height())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(paper, LIGHT.panel)
            draw_chart(chart, painter, paper.adjusted(6, 6, -6, 0))

    return Picture(as_png(as_image(CHART, paint)), f"{chart.title} against epochs")
