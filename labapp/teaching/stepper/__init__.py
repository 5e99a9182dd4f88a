"""Look inside, as numbers and words: one example's pass through a network, step by step."""
