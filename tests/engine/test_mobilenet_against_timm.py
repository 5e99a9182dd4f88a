"""The lab's MobileNetV3-small beside timm's own, on real photographs."""

import sys

import numpy as np
import pytest

from labapp.data.pictures.dataset import as_inputs
from labapp.data.pictures.pictures import resized
from labapp.data.samples import SAMPLES
from labapp.engine import mobilenet
from labapp.engine.layers.pretrained import picture_features, pretrained_weights

pytestmark = pytest.mark.slow

MODEL = "mobilenetv3_small_100.lamb_in1k"


def import_torchvision():
    """PyPI's build cannot load its compiled operators beside a CPU-only PyTorch, and so fails to import.

    They are for detecting objects, and timm's network calls none. Declaring two of them is enough.
    """
    import torch

    try:
        import torchvision
    except RuntimeError as error:
        assert "torchvision::nms" in str(error)
        for name in [name for name in sys.modules if name.startswith("torchvision.")]:
            del sys.modules[name]
        for name in ("nms", "qnms"):
            torch.library.define(f"torchvision::{name}", "(Tensor a, Tensor b, float c) -> Tensor")
        import torchvision
    return torchvision


@pytest.mark.parametrize("size", [(160, 160, 3), (131, 97, 3), (64, 64, 1)], ids=str)
def test_the_features_and_every_blocks_maps_are_timms(size, real_pretrained):
    import torch

    torchvision = import_torchvision()
    import timm

    model = timm.create_model(MODEL, checkpoint_path=real_pretrained).eval()
    theirs = []
    for module in [model.bn1, *(block for stage in model.blocks for block in stage)]:
        module.register_forward_hook(
            lambda module, inputs, output: theirs.append(output.permute(0, 2, 3, 1).clone())
        )
    photos, _ = SAMPLES["groceries"].load()
    X = as_inputs(resized(photos.pixels[::26], *size))
    settings = model.pretrained_cfg
    normalise = torchvision.transforms.Normalize(settings["mean"], settings["std"])
    with torch.no_grad():
        batch = normalise(torch.tensor(X).permute(0, 3, 1, 2).expand(-1, 3, -1, -1))
        theirs.append(model.forward_head(model.forward_features(batch), pre_logits=True))

    ours = [*mobilenet.maps(pretrained_weights(), X), picture_features(X)]
    assert [each.shape for each in ours] == [each.shape for each in theirs]
    gaps = [np.abs(a - b.numpy()).max() for a, b in zip(ours, theirs, strict=True)]
    print(f"Largest difference: {max(gaps[:-1]):.1e} in maps, {gaps[-1]:.1e} in features")
    assert max(gaps) < 1e-3
