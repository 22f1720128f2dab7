"""Fits models to a user's corrections, without torch."""
