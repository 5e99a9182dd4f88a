"""The training loop, its scores, and the thread that runs it for the window."""
