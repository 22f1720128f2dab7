"""Sitting down, lying down and getting up: when, and how long each took."""
