"""Random weights with the names and shapes of timm's MobileNetV3-small, without its classifier."""

from functools import cache

import numpy as np

BLOCKS = {  # widened channels, filter size, squeezed channels, channels out
    "0.0": (16, 3, 8, 16),
    "1.0": (72, 3, 0, 24),
    "1.1": (88, 3, 0, 24),
    "2.0": (96, 5, 24, 40),
    "2.1": (240, 5, 64, 40),
    "2.2": (240, 5, 64, 40),
    "3.0": (120, 5, 32, 48),
    "3.1": (144, 5, 40, 48),
    "4.0": (288, 5, 72, 96),
    "4.1": (576, 5, 144, 96),
    "4.2": (576, 5, 144, 96),
}


@cache
def random_file():
    from safetensors.numpy import save

    rng, saved = np.random.default_rng(0), {}

    def convolution(name, outputs, inputs, size=1, norm="", gain=1.4, shift=0.0):
        W = rng.standard_normal((outputs, inputs, size, size), np.float32)
        if inputs == 1:  # a strong centre keeps the signal alive in maps of one pixel
            W *= 0.4 / size
            W[:, 0, size // 2, size // 2] += 1
        else:
            W *= gain / (size * inputs**0.5)
        saved[f"{name}.weight"] = W
        saved[f"{norm or name}.bias"] = rng.normal(shift, 0.1, outputs)
        if norm:
            saved[f"{norm}.weight"] = rng.uniform(0.9, 1.1, outputs)
            saved[f"{norm}.running_var"] = rng.uniform(0.8, 1.2, outputs)
            saved[f"{norm}.running_mean"] = rng.normal(0, 0.1, outputs)

    convolution("conv_stem", channels := 16, 3, 3, "bn1")
    for place, (wide, size, squeezed, out) in BLOCKS.items():
        at, norms = f"blocks.{place}", iter(["bn1", "bn2", "bn3"])
        if widens := wide != channels:
            convolution(f"{at}.conv_pw", wide, channels, norm=f"{at}.{next(norms)}")
        convolution(f"{at}.conv_dw", wide, 1, size, f"{at}.{next(norms)}")
        if squeezed:
            convolution(f"{at}.se.conv_reduce", squeezed, wide, gain=1)
            convolution(f"{at}.se.conv_expand", wide, squeezed, gain=1, shift=2)
        narrow = f"{at}.conv_pwl" if widens else f"{at}.conv_pw"
        gain = 0.5 if widens and out == channels else 1.1  # a skip connection adds to it
        convolution(narrow, channels := out, wide, norm=f"{at}.{next(norms)}", gain=gain)
    convolution("blocks.5.0.conv", 576, channels, norm="blocks.5.0.bn1", gain=1)
    convolution("conv_head", 1024, 576, gain=1)
    return save({name: array.astype(np.float32) for name, array in saved.items()})
