"""Lessons: text files whose checks and demonstrations are sentences in a small, fixed language."""

SUFFIX = ".lesson"
