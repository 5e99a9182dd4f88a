"""Each kind of layer in NumPy, forward and backward."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from labapp.engine import layers
from labapp.engine.activations import ActivationName
from labapp.engine.initialisation import Initialisation
from labapp.engine.layers import standardise
from labapp.engine.layers.batch_normalisation import EPSILON
from labapp.engine.plan import Stage
from labapp.export.activations import code_of
from labapp.export.basis import basis_code
from labapp.training.settings import TrainingSettings

DRAWS: dict[Initialisation, str] = {
    "glorot": "random.uniform(-1, 1, ({0}, {1})) * math.sqrt(6 / ({0} + {1}))",
    "he": "random.normal(0, math.sqrt(2 / {1}), ({0}, {1}))",
    "tiny": "random.normal(0, 0.01, ({0}, {1}))",
    "large": "random.normal(0, 3, ({0}, {1}))",
    "equal": "np.full(({0}, {1}), 0.1)",
    "zeros": "np.zeros(({0}, {1}))",
}
NORMALISE = f'''
def normalise(Z, mean, variance, momentum, training):
    """Gives each feature mean 0 and variance 1. It also returns what it divided by."""
    if training and len(Z) > 1:  # use the batch's own, and move the running ones towards them
        mean += momentum * (Z.mean(axis=0) - mean)
        variance += momentum * (Z.var(axis=0, ddof=1) - variance)
        mean, variance = Z.mean(axis=0), Z.var(axis=0)
    spread = np.sqrt(variance + {EPSILON})
    return (Z - mean) / spread, spread

def back_through_normalise(d, normal, spread):
    if len(d) > 1:  # each number also moved the batch's mean and variance
        d = d - d.mean(axis=0) - normal * (d * normal).mean(axis=0)
    return d / spread
'''


class Place(NamedTuple):
    stage: Stage
    r: int  # how many layers with weights there are, up to and including this one
    key: str  # its name, as code
    training: TrainingSettings

    @property
    def Z(self) -> str:
        return f"Z[{self.r}]"


class NumpyCode(NamedTuple):
    forward: str
    backward: str | None = ""  # {} is ∂L/∂Z. With None, no layer before it may have weights.
    passed_down: str = ""  # ∂L/∂input, after that; empty if the gradient passes unchanged
    helpers: tuple[str, ...] = ()
    first_weights: Mapping[str, str] = {}
    outside_training: str | None = None  # if that differs: `forward` then uses `training` and `m`
    running: tuple[str, ...] = ()  # its arrays that training changes without a gradient
    measuring: str = ""  # sets its arrays from the training rows X


def call(activation: ActivationName, a: str, suffix: str = "") -> str:
    return f"{activation.replace('-', '_')}{suffix}({a})" if code_of(activation).numpy else a


def definitions(activation: ActivationName) -> tuple[str, ...]:
    bodies = {"": code_of(activation).numpy, "_slope": code_of(activation).numpy_slope}
    return tuple(f"def {call(activation, 'a', k)}:\n    {v}" for k, v in bodies.items() if v)


def _times_slope(activation: ActivationName, a: str) -> str:
    return f"{call(activation, a, '_slope')} * {{}}" if code_of(activation).numpy else "{}"


def _dense(layer: layers.Dense, at: Place) -> NumpyCode:
    r, (units, inputs) = at.r, at.stage.parameter_shapes["W"]
    forward = f"a[{r}] = Z[{r - 1}] @ W{r}.T" + (f" + b{r}" if layer.bias else "")
    forward += f"\n{at.Z} = {call(layer.activation, f'a[{r}]')}"
    backward = f"delta{r} = {_times_slope(layer.activation, f'a[{r}]')}"
    if layer.units_off:
        forward += f"\n{at.Z}[:, {layer.units_off}] = 0  # switched off"
        backward += f"\ndelta{r}[:, {layer.units_off}] = 0"
    if layer.frozen:
        backward += f"  # W{r} is frozen, so δ only passes through"
    else:
        backward += f"\ndW{r} = delta{r}.T @ Z[{r - 1}]"
        backward += f" + L1 * np.sign(W{r})" if at.training.l1 else ""
        backward += f" + L2 * W{r}" if at.training.l2 else ""
        backward += f"\ndb{r} = delta{r}.sum(axis=0)" if layer.bias else ""
    first = {"W": DRAWS[layer.initialisation].format(units, inputs), "b": f"np.zeros({units})"}
    return NumpyCode(forward, backward, f"delta{r} @ W{r}", definitions(layer.activation), first)


def _activation(layer: layers.Activation, at: Place) -> NumpyCode:
    forward = f"a[{at.key}] = {at.Z}\n{at.Z} = {call(layer.activation, at.Z)}"
    backward = f"dZ = {_times_slope(layer.activation, f'a[{at.key}]')}"
    return NumpyCode(forward, backward, "dZ", definitions(layer.activation))


def _dropout(layer: layers.Dropout, at: Place) -> NumpyCode:
    forward = f"""
        if training:  # drop some at random, and scale up the rest to keep the mean
            m[{at.key}] = (random.random({at.Z}.shape) >= {layer.rate!r}) / (1 - {layer.rate!r})
            {at.Z} = {at.Z} * m[{at.key}]"""
    return NumpyCode(forward, f"dZ = m[{at.key}] * {{}}", "dZ", outside_training="")


def _batch_normalisation(layer: layers.BatchNormalisation, at: Place) -> NumpyCode:
    r, (features,) = at.r, at.stage.shape
    starts = {"gamma": "ones", "beta": "zeros", "mean": "zeros", "variance": "ones"}
    first = {name: f"np.{start}({features})" for name, start in starts.items()}
    scale = f"gamma{r} / np.sqrt(variance{r} + {EPSILON})"
    fixed = f"{at.Z} = (Z[{r - 1}] - mean{r}) * {scale} + beta{r}"
    if layer.frozen:
        return NumpyCode(fixed, f"dZ = {scale} * {{}}", "dZ", first_weights=first)
    return NumpyCode(
        f"a[{r}], m[{r}] = normalise(Z[{r - 1}], mean{r}, variance{r}, {layer.momentum!r}, training)\n"
        f"{at.Z} = gamma{r} * a[{r}] + beta{r}",
        f"dZ{r} = {{}}\ndgamma{r}, dbeta{r} = (a[{r}] * dZ{r}).sum(axis=0), dZ{r}.sum(axis=0)",
        f"back_through_normalise(gamma{r} * dZ{r}, a[{r}], m[{r}])",
        (NORMALISE,),
        first,
        fixed,
        (f"mean{r}", f"variance{r}"),
    )


def _standardise(layer: layers.Standardise, at: Place) -> NumpyCode:
    r, (features,) = at.r, at.stage.shape
    cushion = f"{standardise.CUSHION} * variance.mean() + {standardise.EPSILON}"
    return NumpyCode(
        f"{at.Z} = (Z[{r - 1}] - mean{r}) / spread{r}",
        f"dZ = {{}} / spread{r}",
        "dZ",
        first_weights={"mean": f"np.zeros({features})", "spread": f"np.ones({features})"},
        measuring=f"""
            if not mean{r}.any():
                Z = forward(X)[2][{r - 1}]
                mean{r}[:], variance = Z.mean(axis=0), Z.var(axis=0)
                spread{r}[:] = np.sqrt(variance + {cushion})""",
    )


def _basis(layer: layers.Basis, at: Place) -> NumpyCode:
    terms, helpers = basis_code(layer, at.Z, at.stage.input_shapes[0][-1], "np")
    return NumpyCode(f"{at.Z} = np.hstack([{terms}])  # Φ", None, helpers=helpers)


NUMPY_LAYERS: dict[type[layers.Layer], Callable[[Any, Place], NumpyCode]] = {
    layers.Dense: _dense,
    layers.Activation: _activation,
    layers.Dropout: _dropout,
    layers.Flatten: lambda layer, at: NumpyCode(
        f"{at.Z} = {at.Z}.reshape(len({at.Z}), -1)  # flatten"
    ),
    layers.BatchNormalisation: _batch_normalisation,
    layers.Standardise: _standardise,
    layers.Basis: _basis,
    layers.Pretrained: lambda layer, at: NumpyCode(f"{at.Z} = pretrained({at.Z})  # Φ", None),
}
