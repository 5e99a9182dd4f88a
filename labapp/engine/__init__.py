"""The maths of a neural network, in plain NumPy.

Start with `layers/dense.py`, then read `losses.py`, `network.py` and `optimizers.py`.
"""
