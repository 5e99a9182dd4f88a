"""The panel in which a teacher writes a lesson, beside the real workspace."""
