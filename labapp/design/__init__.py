"""A network's design, checked before it runs: its shapes, its problems, and a fix for each."""
