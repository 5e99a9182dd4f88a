"""Opening, saving, autosave and recovery, with their dialogs."""
