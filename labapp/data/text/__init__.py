"""Running text, or a list with an item on each line: data for a language model."""
