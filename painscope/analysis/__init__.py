"""One way to run any file, for the window, the command line and Python."""
