class PainscopeError(Exception):
    """A problem that the user can mend. Its text names the file, the cause and the remedy."""
