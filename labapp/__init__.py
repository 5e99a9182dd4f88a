"""Layer Lab: build, train and look inside neural networks, offline."""

__version__ = "0.1.0"
