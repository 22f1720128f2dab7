"""The theme, the workspace and help."""
