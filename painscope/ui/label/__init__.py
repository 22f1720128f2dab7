"""Correcting, and label files."""
