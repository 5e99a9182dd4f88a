"""Compare: past runs side by side, and sweeps of one setting."""
