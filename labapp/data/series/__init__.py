"""A table in time order, cut into windows to forecast from."""
