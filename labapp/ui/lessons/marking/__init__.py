"""Marks a class on screen."""
