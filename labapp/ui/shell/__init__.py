"""The application and its main window: menus, help and presentation mode."""
