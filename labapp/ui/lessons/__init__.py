"""The lesson panel, beside the real workspace."""
