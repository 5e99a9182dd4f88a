"""Gradients measured without calculus, to check those that the engine works out."""

import numpy as np

NUDGE = 1e-6


def measured_gradient(function, array):
    """How `function()` changes as each entry of `array` is nudged up and down."""
    gradient = np.zeros(array.shape)
    for index in np.ndindex(array.shape):
        value = array[index]
        array[index] = value + NUDGE
        above = function()
        array[index] = value - NUDGE
        below = function()
        array[index] = value
        gradient[index] = (above - below) / (2 * NUDGE)
    return gradient


def assert_gradient(claimed, function, array):
    np.testing.assert_allclose(claimed, measured_gradient(function, array), rtol=1e-5, atol=1e-7)
