"""The `labapp` command: a thin layer over the code that the window uses."""
