"""Trains the sheep's landmarks and classifiers."""
