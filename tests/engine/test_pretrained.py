"""The contract of the pretrained card, which passes no gradient back."""

import numpy as np
import pytest
from pydantic import TypeAdapter

from labapp.engine.layers import AnyLayer, Context, Pretrained
from labapp.engine.shapes import Shape


@pytest.mark.parametrize(("sizes", "dtype"), [((5, 6, 1), np.float64), ((33, 20, 3), np.float32)])
def test_layer_contract(pretrained, sizes, dtype):
    layer, shapes = Pretrained(), [Shape.maps(*sizes)]
    assert TypeAdapter(AnyLayer).validate_json(layer.model_dump_json()) == layer
    assert layer.can_take(shapes) and not layer.learns and not layer.parameter_shapes(shapes)
    X = np.random.default_rng(0).random((3, *sizes)).astype(dtype)
    before = X.copy()
    Z, backward = layer.forward({}, [X], Context())
    assert (Z.shape, Z.dtype) == ((3, *layer.output_shape(shapes)), dtype)
    assert backward(Z, {}) == [] and np.array_equal(X, before)
    # Or a run's result would depend on which pictures were looked at first.
    assert np.array_equal(layer.forward({}, [X[1:2]], Context())[0], Z[1:2])
