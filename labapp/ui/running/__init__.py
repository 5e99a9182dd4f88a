"""Training and other slow work as the window shows it: controls, status and progress."""
