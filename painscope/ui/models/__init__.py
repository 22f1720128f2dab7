"""The models, and learning new ones."""
