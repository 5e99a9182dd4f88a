"""The one kind of error that users are meant to read."""


class LabError(Exception):
    """Something is wrong with the user's input. The message is one line that names the cause."""
