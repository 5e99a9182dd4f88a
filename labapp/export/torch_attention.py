"""Positions, self-attention and layer norm in PyTorch, written out so that they can be read."""

from labapp.engine import layers
from labapp.engine.layers.words import FIRST_SPREAD
from labapp.export.place import DRAWS, Place, TorchCode

POSITIONS = '''
class Positions(nn.Module):
    """Adds a learned vector for each position, so that order matters."""

    def __init__(self, longest, width):
        super().__init__()
        self.P = nn.Parameter(torch.zeros(longest, width))

    def forward(self, X):
        t = torch.arange(X.shape[1]).clamp(max=len(self.P) - 1)  # later ones share the last row
        return X + self.P[t]
'''
SINUSOIDS = '''
def sinusoids(length, width):
    """Pairs of a sine and a cosine, each pair turning more slowly than the last."""
    t, i = torch.arange(length)[:, None], torch.arange(width)
    angles = t / 10_000 ** (i // 2 * 2 / width)
    return torch.where(i % 2 == 0, angles.sin(), angles.cos())
'''
SELF_ATTENTION = '''
class SelfAttention(nn.Module):
    """Each step takes a weighted mean of the values, by how their keys match its query."""

    def __init__(self, width, heads, causal, off=()):
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width)  # W_Q, W_K and W_V, for all the heads
        self.mix = nn.Linear(width, width)  # W_O
        self.heads, self.causal, self.off = heads, causal, off

    def forward(self, X, real):
        batch, T, width = X.shape
        d = width // self.heads
        QKV = self.qkv(X).view(batch, T, 3, self.heads, d)
        Q, K, V = QKV.permute(2, 0, 3, 1, 4)  # each is (batch, heads, T, d)
        scores = Q @ K.transpose(2, 3) / math.sqrt(d)  # a row for each query
        visible = real[:, None, None, :]  # no step looks at padding
        if self.causal:
            visible = visible & torch.ones(T, T, dtype=torch.bool).tril()  # or at later steps
        attention = scores.masked_fill(~visible, -math.inf).softmax(dim=-1)
        read = attention @ V
        for head in self.off:  # a head that is switched off reads nothing
            read[:, head] = 0
        return self.mix(read.transpose(1, 2).reshape(batch, T, width))  # the heads, end to end
'''


def positions(layer: layers.Positions, at: Place) -> TorchCode:
    if layer.encoding == "sinusoidal":
        return TorchCode(f"{at.X} + sinusoids(*{at.X}.shape[1:])", helpers=(SINUSOIDS,))
    return TorchCode(
        f"self.{at.name}({at.X})",
        module=f"Positions(longest={at.takes.longest}, width={at.takes[-1]})",
        first_weights=f"nn.init.normal_({at.path}.P, std={FIRST_SPREAD})",
        helpers=(POSITIONS,),
        state={"P": at.weights["P"]},
        unpenalised=(f"{at.path}.P",),
    )


def self_attention(layer: layers.SelfAttention, at: Place) -> TorchCode:
    off = f", off={layer.heads_off}" if layer.heads_off else ""
    names = {"qkv.weight": "W", "qkv.bias": "b", "mix.weight": "W_O", "mix.bias": "b_O"}
    draws = [
        (DRAWS[layer.initialisation] if ours in layer.penalised else DRAWS["zeros"]).format(
            f"{at.path}.{name}"
        )
        for name, ours in names.items()
    ]
    return TorchCode(
        f"self.{at.name}({at.X}, real)",
        module=f"SelfAttention({at.takes[-1]}, heads={layer.heads}, causal={layer.causal}{off})",
        first_weights="\n".join(draws),
        helpers=(SELF_ATTENTION,),
        state={name: at.weights[ours] for name, ours in names.items()},
    )


def layer_normalisation(layer: layers.LayerNormalisation, at: Place) -> TorchCode:
    return TorchCode(
        f"self.{at.name}({at.X})",
        module=f"nn.LayerNorm({at.takes[-1]})",
        state={"weight": at.weights["gamma"], "bias": at.weights["beta"]},
    )
