"""Exported code for the tasks whose answers are numbers."""

import numpy as np

from labapp.data.targets import Logarithm
from labapp.export.listing import Operators, literal
from labapp.export.tasks.base import TaskCode
from labapp.tasks import Regression
from labapp.tasks.several_numbers import SeveralNumbers

R2 = """error = np.mean(((predictions - CENTRE) / SCALE - answers) ** 2)
print(f"{} R2 {{1 - error / answers.var():.3f}}, RMSE {{SCALE * error**0.5:.4g}}")"""
LOGARITHM = """{}
SHIFT, LEAST = {!r}, {!r}  # the network learns log(answer + SHIFT)
CEILING = {!r}  # of a predicted logarithm


def scaled_answer(answer):
    return (math.log(answer + SHIFT if answer + SHIFT > 0 else LEAST) - CENTRE) / SCALE"""
R2_OF_LOGARITHM = """truth = np.exp(answers * SCALE + CENTRE) - SHIFT
error = np.mean((predictions - truth) ** 2)
print(f"{} R2 {{1 - error / truth.var():.3f}}, RMSE {{error**0.5:.4g}}")"""

SEVERAL = """TARGETS = {}
CENTRE = np.array({})  # each answer has a scale of its own
SCALE = np.array({})"""
SEVERAL_LOGARITHMS = """
SHIFT, LEAST = np.array({}), np.array({})  # the network learns log(answer + SHIFT)
CEILING = np.array({})  # of a predicted logarithm

def logarithms(answers):
    return np.log(np.where(answers + SHIFT > 0, answers + SHIFT, LEAST))"""
R2_OF_EACH = """errors = np.mean((predictions - truth) ** 2, axis=0)
r2 = 1 - errors / truth.var(axis=0)
for name, score, error in zip(TARGETS, r2, errors):
    print(f"{{name}}: R2 {{score:.3f}}, RMSE {{error**0.5:.4g}}")
print(f"{} R2 {{r2.mean():.3f}}, the mean over the targets")"""


def regression_code(task: Regression, outputs: int) -> TaskCode:
    centre, scale = task.target.centre, task.target.scale
    code = TaskCode(
        constants=f"CENTRE, SCALE = {centre!r}, {scale!r}  # the answers are scaled too",
        decoded="Y[:, 0].astype(float) * SCALE + CENTRE  # in the answer's own units",
        answer="float(decode(Y)[0])",
        written=lambda rows: task.answers(rows).tolist(),
        answers="np.array([(float({}) - CENTRE) / SCALE for row in rows])",
        score=R2,
        onnx_name="prediction",
        onnx_axes=[1],
        onnx_decoded=lambda op, Y: op("Add", op("Mul", Y, scale), centre),
    )
    return _with_logarithm(code, task.target.log) if task.target.log else code


def onnx_exp(op: Operators, logarithms: str, log: Logarithm) -> str:
    return op("Sub", op("Exp", op("Min", logarithms, log.ceiling)), log.shift)


def _with_logarithm(code: TaskCode, log: Logarithm) -> TaskCode:
    return code._replace(
        constants=LOGARITHM.format(code.constants, log.shift, log.least, log.ceiling),
        decoded="np.exp(np.minimum(Y[:, 0].astype(float) * SCALE + CENTRE, CEILING)) - SHIFT",
        answers="np.array([scaled_answer(float({})) for row in rows])",
        score=R2_OF_LOGARITHM,
        onnx_decoded=lambda op, Y: onnx_exp(op, code.onnx_decoded(op, Y), log),
    )


def several_numbers_code(task: SeveralNumbers, outputs: int) -> TaskCode:
    targets = task.each_target
    centres, scales = [each.centre for each in targets], [each.scale for each in targets]
    logs = [each.log for each in targets if each.log]  # all of them, or none
    shifts, ceilings = [log.shift for log in logs], [log.ceiling for log in logs]
    constants = SEVERAL.format(literal(task.output_names(outputs)), centres, scales)
    given = "np.array([[float(row[name]) for name in TARGETS] for row in rows])"
    decoded, truth = "Y * SCALE + CENTRE", "answers * SCALE + CENTRE"
    if logs:
        constants += SEVERAL_LOGARITHMS.format(shifts, [log.least for log in logs], ceilings)
        given, truth = f"logarithms({given})", f"np.exp({truth}) - SHIFT"
        decoded = f"np.exp(np.minimum({decoded}, CEILING)) - SHIFT"

    def onnx_decoded(op: Operators, Y: str) -> str:
        values = op("Add", op("Mul", Y, np.array(scales)), np.array(centres))
        if not logs:
            return values
        return op("Sub", op("Exp", op("Min", values, np.array(ceilings))), np.array(shifts))

    return TaskCode(
        constants=constants,
        decoded=f"{decoded}  # each in its own units",
        answer="dict(zip(TARGETS, decode(Y)[0].tolist()))",
        written=lambda rows: task.answers(rows).tolist(),
        answers=f"({given} - CENTRE) / SCALE",
        score=f"truth = {truth}\n{R2_OF_EACH}",
        onnx_name="prediction",
        onnx_axes=[outputs],
        onnx_decoded=onnx_decoded,
        has_vectors=True,
    )
