"""From a photo of sheep to faces, action units and levels (Mahmoud et al. 2018)."""
