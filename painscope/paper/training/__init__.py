"""Builds the papers' models, or converts their weights."""
