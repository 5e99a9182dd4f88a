"""The runs and sweeps that a project remembers, and how they are compared."""
