"""Exported code for a language model."""

from labapp.export.tasks.base import TaskCode
from labapp.tasks import NextToken
from labapp.tasks.next_token import LEAST_PROBABILITY

MEASURE_LOSS = f'''
def measure_loss(X, answers):
    """The mean of −ln p, where p is the probability that the true next token was given."""
    total = 0.0
    for at in range(0, len(X), 32):  # all the probabilities at once could fill the memory
        Y, T = predict(X[at : at + 32]), np.concatenate(answers[at : at + 32])
        total -= np.log(Y[np.arange(len(T)), T].astype(float) + {LEAST_PROBABILITY}).sum()
    return total / sum(map(len, X))
'''


def next_token_code(task: NextToken, outputs: int) -> TaskCode:
    return TaskCode(
        score='print(f"{} loss {{loss:.3f}}, perplexity {{math.exp(loss):.2f}}")',
        onnx_name="probabilities",
        onnx_axes=["tokens", outputs],
        classes=task.dataset.encoder.vocabulary[-outputs:],
        predictions="loss = measure_loss(X, answers)",
        measure_loss=MEASURE_LOSS,
        scores_by_answer="[batch > 0]  # a row for each token, and none for padding",
        flat_answers="np.concatenate(answers)",
    )
