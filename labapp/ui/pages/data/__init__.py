"""The Data page, and the parts of it that every kind of data has."""
