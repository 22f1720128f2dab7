"""Measures the models on held-out data, through the same analysis that users run."""
