"""Exported code for the tasks whose answers are numbers."""

from labapp.data.targets import Logarithm
from labapp.export.listing import Operators
from labapp.export.tasks.base import TaskCode
from labapp.tasks import Regression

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


def _with_logarithm(code: TaskCode, log: Logarithm) -> TaskCode:
    def undone(op: Operators, Y: str) -> str:
        return op("Sub", op("Exp", op("Min", code.onnx_decoded(op, Y), log.ceiling)), log.shift)

    return code._replace(
        constants=LOGARITHM.format(code.constants, log.shift, log.least, log.ceiling),
        decoded="np.exp(np.minimum(Y[:, 0].astype(float) * SCALE + CENTRE, CEILING)) - SHIFT",
        answers="np.array([scaled_answer(float({})) for row in rows])",
        score=R2_OF_LOGARITHM,
        onnx_decoded=undone,
    )
