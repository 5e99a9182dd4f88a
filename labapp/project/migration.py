"""Brings the `project.json` of an older file up to today's format."""

from typing import Any


def upgraded(described: dict[str, Any]) -> dict[str, Any]:
    """Called before validation. `described["format"]` says which format it was saved in."""
    return described
