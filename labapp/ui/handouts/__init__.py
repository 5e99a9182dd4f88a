"""Worksheets and reports, on paper or as a web page."""
