"""The Data page on which a student collects pictures."""
