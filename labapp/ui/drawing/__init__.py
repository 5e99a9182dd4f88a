"""Colours, fonts, and the painting that cards and views share."""
