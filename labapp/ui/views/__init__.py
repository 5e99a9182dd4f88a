"""Live pictures of the network and its training."""
