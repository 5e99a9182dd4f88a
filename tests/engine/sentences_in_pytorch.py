"""A chain of sentence layers in PyTorch, for checking the maths and for timing."""

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from labapp.engine.layers import Recurrent


class SentenceTwin(nn.Module):
    """Unless it is `packed`, a recurrent layer reads the padding too: quicker, but not exact."""

    def __init__(self, plan, packed=True):
        super().__init__()
        self.stages, self.vocabulary, self.packed = plan[1:-1], plan[0].shape.vocabulary, packed
        self.parts = nn.ModuleDict()
        for stage in self.stages:
            layer, features = stage.layer, int(stage.input_shapes[0][-1])
            if isinstance(layer, Recurrent):
                options = {"batch_first": True, "bidirectional": layer.bidirectional}
                self.parts[stage.id] = getattr(nn, layer.title)(features, layer.units, **options)
            elif layer.kind == "embedding":
                self.parts[stage.id] = nn.Embedding(*stage.parameter_shapes["W"])
            elif layer.kind == "dense":
                self.parts[stage.id] = nn.Linear(features, layer.units)
            elif layer.kind == "dropout":
                self.parts[stage.id] = nn.Dropout(layer.rate)

    def forward(self, X):
        real, Z = X[..., 0] > 0, None
        ones = [X[..., 0], X[..., 1] + self.vocabulary.words][
            : 1 + bool(self.vocabulary.shape_classes)
        ]
        for stage in self.stages:
            if stage.layer.kind == "onehot":
                Z = sum(nn.functional.one_hot(each, self.vocabulary.width) for each in ones)
                Z = Z.to(next(self.parameters()).dtype)
            elif stage.layer.kind == "embedding":
                Z = sum(map(self.parts[stage.id], ones))
            elif stage.layer.kind == "mean":
                Z = (Z * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)
            elif isinstance(stage.layer, Recurrent):
                Z = self._read(stage, Z, real.sum(dim=1))
            else:
                Z = self.parts[stage.id](Z)
        return Z

    def _read(self, stage, Z, lengths):
        if self.packed:
            Z = pack_padded_sequence(Z, lengths, batch_first=True, enforce_sorted=False)
        Z, last = self.parts[stage.id](Z)
        if stage.layer.gives == "last":
            return torch.cat(list(last[0] if stage.layer.kind == "lstm" else last), dim=-1)
        return pad_packed_sequence(Z, batch_first=True)[0] if self.packed else Z

    def paired_with(self, arrays):
        """Each of PyTorch's parameters that the lab also has, beside the lab's array for it."""
        for stage in self.stages:
            if stage.id not in arrays:
                continue
            module, own = self.parts[stage.id], arrays[stage.id]
            if not isinstance(stage.layer, Recurrent):
                yield from zip(
                    module.parameters(), (own[name] for name in stage.parameter_shapes), strict=True
                )
                continue
            order = [0, 1, 3, 2] if stage.layer.kind == "lstm" else range(len(stage.layer.sums))
            rows = np.arange(own["b"].shape[1]).reshape(-1, stage.layer.units)[order].ravel()
            for way, parameters in enumerate(module.all_weights):
                for name, parameter in zip(("W", "U", "b", "b_U"), parameters, strict=True):
                    if name in own:
                        yield parameter, own[name][way][rows]
                    else:  # in an RNN or an LSTM, a second bias adds nothing that one cannot
                        nn.init.zeros_(parameter)
