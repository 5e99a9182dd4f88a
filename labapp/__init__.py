"""Layer Lab: build, train and look inside neural networks, offline."""

__version__ = "0.2.0"
