"""Draws the Data page's thumbnails of the picture samples: python -m tests.tools.thumbnails"""

import numpy as np
from PIL import Image, ImageDraw

from labapp.data.samples import SAMPLES
from labapp.shipped import shipped
from labapp.ui.pages.data.gallery import DETAIL, SIDE


def thumbnail(pictures):
    """Four pictures of different classes, under a mask with round corners."""
    _, firsts = np.unique(pictures.labels, return_index=True)
    a, b, c, d = pictures.pixels[np.resize(np.sort(firsts), 4)]
    sheet = Image.fromarray(np.vstack([np.hstack([a, b]), np.hstack([c, d])]).squeeze())
    side = DETAIL * SIDE
    resampling = Image.Resampling.LANCZOS if sheet.width > side else Image.Resampling.NEAREST
    sheet = sheet.convert("RGB").resize((side, side), resampling)
    mask = Image.new("L", sheet.size)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, side - 1, side - 1), 7 * DETAIL, fill=255)
    sheet.putalpha(mask)
    return sheet


if __name__ == "__main__":
    for name, sample in SAMPLES.items():
        if sample.kind == "images":
            path = shipped("resources", "thumbnails", f"{name}.png")
            thumbnail(sample.load()[0]).save(path, optimize=True)
