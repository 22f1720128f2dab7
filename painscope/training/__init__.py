"""Builds the shipped models. The only code that imports torch."""
