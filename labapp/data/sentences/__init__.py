"""Sentences: from tagged files and tables of texts to batches of word indices."""
