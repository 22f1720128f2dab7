"""Corrections: making them, undoing them, and all that follows from them. No window is needed."""
