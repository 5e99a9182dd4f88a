"""Readers, encoders and splits: from a file to the numbers that a network sees."""
