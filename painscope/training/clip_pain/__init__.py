"""Trains pain models on labelled clips of dogs."""
