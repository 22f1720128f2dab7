"""The published methods themselves, behind the same protocols as our own models."""
