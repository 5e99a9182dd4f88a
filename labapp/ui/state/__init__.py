"""The open project, its undo history, and what every view reads from it."""
