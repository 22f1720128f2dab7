"""One dog in its video."""
