"""A student's work as one value, the edits that can be made to it, and the .lab file."""
