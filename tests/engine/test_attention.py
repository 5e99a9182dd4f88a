import numpy as np
import pytest

from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import (
    LSTM,
    Context,
    Embedding,
    LayerNormalisation,
    Positions,
    SelfAttention,
    TransformerBlock,
)
from labapp.engine.network import Network, initial_weights
from labapp.engine.shapes import Shape
from tests.engine.slopes import assert_gradient

GOAL = Goal(Shape.words(5, 7), 6, per_word=True, predicts_next=True)
REAL = np.arange(5) < np.array([[5], [2], [4]])
RANDOM = np.random.default_rng(0)


def network_of(*layers, size=4):
    plan = analyse(Graph.chain(Embedding(size=size), *layers, LAST_DENSE), GOAL).plan()
    network = Network(plan, initial_weights(plan, 0), np.float64)
    network.parameters[:] = np.random.default_rng(0).normal(0, 0.7, network.parameters.shape)
    return network


def tokens(seed=0):
    X = np.zeros((3, 5, 2), np.int32)
    X[..., 0] = np.random.default_rng(seed).integers(1, 7, (3, 5)) * REAL
    return X


def test_attention_works_out_as_on_paper():
    """Equal queries and keys of ln 1 and ln 3 share the attention as 1 to 3."""
    weights = {"W": np.array([[0.0], [1], [2]]), "b": np.array([1.0, 0, 0])}
    weights |= {"W_O": np.array([[1.0]]), "b_O": np.array([0.0])}
    X = np.log([[[1.0], [3]]])
    plain, _ = SelfAttention(heads=1).forward(weights, [X], Context())
    causal, _ = SelfAttention(heads=1, causal=True).forward(weights, [X], Context())
    assert plain.ravel() == pytest.approx([0.75 * 2 * np.log(3)] * 2)
    assert causal.ravel() == pytest.approx([0, 0.75 * 2 * np.log(3)])


def test_huge_scores_give_finite_attention():
    layer, X = SelfAttention(heads=2, causal=True), 1e4 * RANDOM.random((2, 5, 4), np.float32)
    weights, trace = layer.initial_weights([Shape.vectors(5, 4)], RANDOM), {}
    layer.forward(weights, [X - 5e3], Context(trace=trace))
    assert np.allclose(trace[""]["attention"].sum(axis=-1), 1)


@pytest.mark.parametrize(
    "settings", [{}, {"off": (1,)}, {"dropout": 0.3, "hidden_activation": "gelu"}]
)
def test_a_block_has_the_gradients_that_nudging_finds(settings):
    block = TransformerBlock(heads=2, causal=True, widening=1, **settings)
    network, X, upstream = network_of(Positions(), block), tokens(), RANDOM.normal(size=(3, 5, 6))
    upstream *= REAL[..., None]

    def run():
        return network.forward(X, Context(np.random.default_rng(1)))

    run()[1](upstream)
    assert_gradient(network.gradient, lambda: np.vdot(upstream, run()[0]), network.parameters)


@pytest.mark.parametrize(
    "layer", [TransformerBlock(heads=2, causal=True), SelfAttention(causal=True), LSTM(units=3)]
)
def test_later_tokens_never_change_earlier_probabilities(layer):
    network, X = network_of(Positions(), layer, layer, LayerNormalisation()), tokens()
    for cut in range(1, 5):
        other = np.concatenate([X[:, :cut], tokens(cut)[:, cut:]], axis=1)
        assert (other != X).any()
        assert np.allclose(network.predict(other)[:, :cut], network.predict(X)[:, :cut], 1e-12, 0)


def test_padding_changes_no_answer():
    plan = analyse(
        Graph.chain(Embedding(size=4), Positions(), TransformerBlock(), LAST_DENSE),
        Goal(Shape.words(3, 7), 6, per_word=True),
    ).plan()
    network, X = Network(plan, initial_weights(plan, 0)), tokens()
    assert np.allclose(network.predict(X)[1, :2], network.predict(X[1:2, :2])[0], atol=1e-6)


@pytest.mark.parametrize("layer", [SelfAttention(), TransformerBlock(), LSTM(bidirectional=True)])
def test_seeing_the_next_token_is_a_problem_with_a_fix(layer):
    graph = Graph.chain(Embedding(), Positions(), layer, LAST_DENSE)
    problem = analyse(graph, GOAL).obstacle
    assert problem.layer_id == f"{layer.kind}1" and "sees later" in problem.message
    assert not analyse(problem.fix(), GOAL).obstacle


def test_attention_without_positions_runs_but_says_so():
    graph = Graph.chain(Embedding(), LayerNormalisation(), SelfAttention(causal=True), LAST_DENSE)
    problem = analyse(graph, GOAL).problems[0]
    assert not problem.blocks and problem.fix().sources("positions1") == ["embedding1"]
    assert problem.fix_label not in [
        each.fix_label for each in analyse(problem.fix(), GOAL).problems
    ]


def test_heads_must_share_the_width():
    graph = Graph.chain(Embedding(size=6), Positions(), TransformerBlock(causal=True), LAST_DENSE)
    problem = analyse(graph, GOAL).obstacle
    assert problem.fix_label == "Use 3 heads" and not analyse(problem.fix(), GOAL).problems


def test_an_unpacked_block_is_the_same_plan():
    block = TransformerBlock(causal=True, dropout=0.1)
    graph = Graph.chain(Embedding(), Positions(), block, block, LAST_DENSE)
    before = analyse(graph, GOAL)
    unpacked = graph.unpack("block1", block.parts(before.stages["block1"].input_shapes))
    after = analyse(unpacked, GOAL)
    assert [(s.id, s.sources, s.layer) for s in after.plan()] == [
        (s.id, s.sources, s.layer) for s in before.plan()
    ]
    assert after.parameters == before.parameters == sum(s.parameters for s in before.plan())
    assert before.names["block2_attention"] == "Block 2 attention"
    assert unpacked.add(block)[1] == "block3"


@pytest.mark.slow
@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("encoding", ["learned", "sinusoidal"])
def test_a_padded_transformer_matches_pytorch_forward_and_backward(causal, encoding):
    import torch

    block = TransformerBlock(heads=2, causal=causal, widening=2)
    graph = Graph.chain(Embedding(size=8), Positions(encoding=encoding), block, LAST_DENSE)
    plan = analyse(graph, Goal(Shape.words(5, 7), 6, per_word=True)).plan()
    network, X = Network(plan, initial_weights(plan, 0), np.float64), tokens()
    network.parameters[:] = RANDOM.normal(0, 0.5, network.parameters.shape)
    twin = torch.nn.TransformerEncoderLayer(8, 2, 16, 0, batch_first=True, norm_first=True).double()
    embedding, last = torch.nn.Embedding(7, 8).double(), torch.nn.Linear(8, 6).double()
    pairs = {
        "embedding1": {"W": embedding.weight},
        "block1_attention": {
            "W": twin.self_attn.in_proj_weight,
            "b": twin.self_attn.in_proj_bias,
            "W_O": twin.self_attn.out_proj.weight,
            "b_O": twin.self_attn.out_proj.bias,
        },
    }
    for id, norm in (("block1_norm1", twin.norm1), ("block1_norm2", twin.norm2)):
        pairs[id] = {"gamma": norm.weight, "beta": norm.bias}
    denses = {"block1_dense1": twin.linear1, "block1_dense2": twin.linear2, "dense1": last}
    pairs |= {id: {"W": each.weight, "b": each.bias} for id, each in denses.items()}
    if encoding == "learned":
        P = torch.zeros(5, 8, dtype=torch.float64, requires_grad=True)
        pairs["positions1"] = {"P": P}
    else:
        angles = torch.arange(5.0).double()[:, None] / 10_000 ** (
            torch.arange(0, 8, 2).double() / 8
        )
        P = torch.stack([angles.sin(), angles.cos()], -1).flatten(1)
    for id, arrays in pairs.items():
        for name, tensor in arrays.items():
            tensor.data[:] = torch.tensor(network.weights[id][name])
    later = torch.ones(5, 5, dtype=bool).triu(1) if causal else None
    theirs = last(twin(embedding(torch.tensor(X[..., 0])) + P, later, torch.tensor(~REAL)))
    ours, backward = network.forward(X, Context())
    assert np.allclose(ours[REAL], theirs.detach().numpy()[REAL])

    upstream = RANDOM.normal(size=ours.shape) * REAL[..., None]
    backward(upstream)
    theirs.backward(torch.tensor(upstream))
    assert pairs.keys() == network.weights.keys()
    for id, arrays in pairs.items():
        for name, tensor in arrays.items():
            assert np.allclose(network.gradients[id][name], tensor.grad), (id, name)
