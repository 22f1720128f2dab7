"""A pain score for each clip of a dog (Zhu et al. 2022)."""
