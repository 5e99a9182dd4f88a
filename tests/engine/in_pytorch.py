"""Each layer as the PyTorch module that does the same, for checking the maths and for timing."""

from torch import nn

ACTIVATIONS = {"none": nn.Identity, "relu": nn.ReLU, "tanh": nn.Tanh}


def channels_first(array):
    """PyTorch keeps maps as (batch, channel, height, width), and filters likewise."""
    return array.transpose(0, 3, 1, 2) if array.ndim == 4 else array


def twin(layer, input_shape):
    """The module, and the activation that follows it."""
    features = input_shape[-1]
    match layer.kind:
        case "dense":
            module = nn.Linear(features, layer.units, layer.bias)
        case "convolution":
            settings = (layer.filters, layer.size, layer.stride, layer.padding)
            module = nn.Conv2d(features, *settings, bias=layer.bias)
        case "pooling":
            window, divisor = layer.window(input_shape), 1 if layer.mode == "sum" else None
            module = nn.AvgPool2d(window, layer.stride, divisor_override=divisor)
            module = nn.MaxPool2d(window, layer.stride) if layer.mode == "max" else module
            module = nn.Sequential(module, nn.Flatten()) if layer.is_global else module
        case "batchnorm":
            kind = nn.BatchNorm2d if input_shape.is_maps else nn.BatchNorm1d
            module = kind(features, momentum=layer.momentum)
        case "flatten":
            module = nn.Flatten()
        case "activation":
            module = nn.Identity()
    return module, ACTIVATIONS[getattr(layer, "activation", "none")]()


class Skip(nn.Sequential):
    def forward(self, X):
        return X + super().forward(X)


def whole_twin(plan):
    """A chain, with any skip connections. Flatten has PyTorch's own order, the faster there."""
    modules, ends = [], {}
    for stage in plan[1:-1]:
        if stage.layer.kind == "add":
            start = ends[stage.sources[1]]
            modules[start:] = [Skip(*modules[start:])]
        else:
            pair = twin(stage.layer, stage.input_shapes[0])
            modules += [each for each in pair if not isinstance(each, nn.Identity)]
        ends[stage.id] = len(modules)
    return nn.Sequential(*modules)
