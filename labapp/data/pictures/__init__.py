"""Pictures: from folders, zips, IDX files and tables of pixels to batches for a network."""
