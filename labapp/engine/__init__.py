"""The maths of a neural network, in plain NumPy.

Start with `layers/dense.py`, then read `losses.py`, `network.py` and `optimizers.py`.

These files are only for speed, and can be skipped: `fast.py`, `products.py`, `patches.py`,
`maps.py`, `packing.py`, `heads.py`, `lookup.py`, `pieces.py` and `parameters.py`.
"""
