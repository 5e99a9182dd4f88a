"""Exported code for the tasks whose answers are numbers."""

from labapp.export.tasks.base import TaskCode
from labapp.tasks import Regression

R2 = """error = np.mean(((predictions - CENTRE) / SCALE - answers) ** 2)
print(f"{} R2 {{1 - error / answers.var():.3f}}, RMSE {{SCALE * error**0.5:.4g}}")"""


def regression_code(task: Regression, outputs: int) -> TaskCode:
    centre, scale = task.target.centre, task.target.scale
    return TaskCode(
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
