"""A patient's visits."""
