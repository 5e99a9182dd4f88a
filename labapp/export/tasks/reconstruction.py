"""Exported code for an autoencoder."""

from labapp.export.tasks.base import TaskCode
from labapp.tasks.reconstruction import Reconstruction

SCORE = """errors = np.mean((Y - answers) ** 2, axis=1)  # the largest are the odd ones out
print(f"{} MSE {{errors.mean():.4g}}")"""


def reconstruction_code(task: Reconstruction, outputs: int) -> TaskCode:
    return TaskCode(
        answer="as_input(Y[0])",
        score=SCORE,
        predictions="Y = predict(X)",
        onnx_name="reconstruction",
        onnx_axes=[outputs],
        has_vectors=True,
        reconstructs=True,
    )
