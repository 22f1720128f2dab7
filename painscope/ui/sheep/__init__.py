"""One sheep in its photo."""
