"""Basis functions as code. NumPy and PyTorch write them alike."""

from labapp.engine.layers.basis import GOLDEN_RATIO, REACH, Basis, bump_layout

PRODUCTS = """
def products(X):
    i, j = np.triu_indices(X.shape[-1], 1)  # each pair of inputs
    return X[..., i] * X[..., j]
"""
BUMPS = f'''
def bumps(X, count, sharpness):
    """Each is 1 at its own centre, and fades to 0 around it."""
    steps = {GOLDEN_RATIO!r} * np.sqrt(np.arange(X.shape[-1]))  # the golden ratio avoids a grid
    steps[0] = 1 / count
    shares = (0.5 + np.outer(np.arange(count) - (count - 1) / 2, steps)) % 1
    centres = {{0}}.asarray(({REACH:g} * (2 * shares - 1)).round(2).astype(np.float32))
    return {{0}}.exp(-sharpness * ((X[..., None, :] - centres) ** 2).sum(-1))
'''


def basis_code(layer: Basis, X: str, features: int, library: str) -> tuple[str, tuple[str, ...]]:
    """The terms to concatenate, and the functions that they call."""
    terms = {X: "", f"{X}**2": ""} if layer.squares else {X: ""}
    if layer.products:
        terms[f"products({X})"] = PRODUCTS
    if layer.sines:
        terms[f"{library}.sin({X})"] = ""
    if layer.bumps:
        sharpness = bump_layout(layer.bumps, features)[1]
        terms[f"bumps({X}, {layer.bumps}, {sharpness!r})"] = BUMPS.format(library)
    return ", ".join(terms), tuple(filter(None, terms.values()))
