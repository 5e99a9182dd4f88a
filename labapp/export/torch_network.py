"""The network as a PyTorch module. A card that stands for several layers gets a class of its own."""

import re
from collections.abc import Sequence
from itertools import pairwise

from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.plan import Stage
from labapp.export.data import data_code
from labapp.export.listing import Section, mapped
from labapp.export.place import Place, TorchCode
from labapp.export.tasks import code_stage
from labapp.export.torch_layers import TORCH_LAYERS
from labapp.project.work import Work

Placed = list[tuple[Place, TorchCode, str]]  # with the variable that holds each layer's output


def placed_cards(work: Work) -> Placed:
    analysis, weights, is_bare = work.analysis, work.network().weights, _is_bare(work)
    classes: dict[str, str] = {}  # by their bodies, so that equal blocks share one

    def place(stages: Sequence[Stage], entry: str, owner: str) -> Placed:
        """Z flows down. An output that is needed again later gets a name of its own."""
        skipping = {
            id for last, stage in pairwise(stages) for id in stage.sources if id != _end(last)
        }
        variables, placed = {entry: "X"}, []
        for stage in stages:
            title = analysis.names[stage.id]
            name = stage.id.removeprefix(f"{stage.part_of}_") if stage.part_of else _name(title)
            variables[_end(stage)] = variable = f"Z_{name}" if _end(stage) in skipping else "Z"
            inputs = [variables[id] for id in stage.sources]
            at = Place(stage, weights.get(stage.id, {}), inputs, name, owner, is_bare)
            if stage.parts:
                code = _of_parts(at, place(stage.parts, stage.sources[0], at.path), classes)
            else:
                code = mapped(TORCH_LAYERS, type(stage.layer), title, "PyTorch")(stage.layer, at)
            placed.append((at, code, variable))
        return placed

    return place([analysis.stages[id] for id in analysis.used[1:-1]], INPUT, "network")


def _is_bare(work: Work) -> bool:
    return data_code(work.dataset).has_bare_indices


def _name(title: str) -> str:
    return re.sub(r"\W+", "_", re.sub(r" (?=\d)", "", title.lower()))


def _end(stage: Stage) -> str:
    """The id by which later layers ask for its output."""
    return (stage.parts or [stage])[-1].id


def _needs_mask(placed: Placed) -> bool:
    return any(re.search(r"\breal\b", code.output) for _, code, _ in placed)


def _add_modules(section: Section, placed: Placed) -> None:
    section.add("def __init__(self):\n    super().__init__()", depth=1)
    for at, code, _ in placed:
        stage = at.stage
        if code.module:
            section.add(f"self.{at.name} = {code.module}\n{code.set_up}", stage.id, 2)
        if stage.parameters and not (stage.layer.learns or stage.part_of):
            section.add(f"self.{at.name}.requires_grad_(False)  # frozen", stage.id, 2)


def _add_wiring(section: Section, placed: Placed) -> None:
    for at, code, variable in placed:
        remark = f"  # {code.remark}" if code.remark else ""
        section.add(f"{variable} = {code.output}{remark}", at.stage.id, 2)


def _of_parts(at: Place, parts: Placed, classes: dict[str, str]) -> TorchCode:
    layer, body, mask = at.stage.layer, Section(""), ", real" if _needs_mask(parts) else ""
    _add_modules(body, parts)
    body.block(f"def forward(self, X{mask}):", depth=1)
    _add_wiring(body, parts)
    body.add("return Z", depth=2)
    text = f'    """{layer.__doc__}"""\n\n{body.text}'
    name = classes.setdefault(text, f"{layer.kind.title()}{len(classes) + 1 if classes else ''}")
    codes = [code for _, code, _ in parts]
    return TorchCode(
        f"self.{at.name}({at.X}{mask})",
        module=f"{name}()",
        first_weights="\n".join(code.first_weights for code in codes if code.first_weights),
        before_step="\n".join(code.before_step for code in codes if code.before_step),
        helpers=(f"class {name}(nn.Module):\n{text}", *(h for code in codes for h in code.helpers)),
        state=state_of(parts),
        unpenalised=tuple(each for code in codes for each in code.unpenalised),
    )


def state_of(placed: Placed) -> dict[str, Array]:
    return {f"{at.name}.{k}": array for at, code, _ in placed for k, array in code.state.items()}


def network_section(work: Work, placed: Placed) -> Section:
    section = Section("The network", "First the layers are made, then forward wires them up.")
    section.add("class Network(nn.Module):")
    _add_modules(section, placed)

    shape, is_bare = work.dataset.input_shape, _is_bare(work)
    sizes = (shape[-1], *shape[:-1]) if shape.is_maps else shape
    axes = "words, indices" if shape.is_words else ", ".join(map(str, sizes))
    takes = f"(batch, T): each {shape.steps.noun}'s index" if is_bare else f"(batch, {axes})"
    section.block(f"def forward(self, X):  # X is {takes}", INPUT, 1)
    if _needs_mask(placed) and shape.is_words:
        section.add(f"real = {'X' if is_bare else 'X[..., 0]'} > 0  # False for padding", INPUT, 2)
    elif _needs_mask(placed):
        section.add("real = torch.ones(X.shape[:2], dtype=torch.bool)  # no padding", INPUT, 2)
    cut = 0
    if narrowest := code_stage(work):
        cut = [at.stage.id for at, _, _ in placed].index(narrowest.id) + 1
        variable = placed[cut - 1][2]
        section.add("return self.decode(self.encode(X))", depth=2)
        section.block("def encode(self, X):", depth=1)
        _add_wiring(section, placed[:cut])
        section.add(f"return {variable}  # the code", narrowest.id, 2)
        section.block(f"def decode(self, {variable}):", depth=1)
    _add_wiring(section, placed[cut:])
    raw = "" if work.project.graph.output.function == "linear" else "  # raw scores, for the loss"
    section.add(f"return Z{raw}", OUTPUT, 2)

    users: dict[str, list[str]] = {}
    for at, code, _ in placed:
        for helper in code.helpers:
            users.setdefault(helper, []).append(at.stage.id)
    for helper, ids in users.items():
        section.block(helper, ids)
    return section
