"""What worksheets and reports say. How they look is left to `ui/handouts`."""
