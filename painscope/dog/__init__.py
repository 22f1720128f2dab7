"""From a video of a dog to tracks, poses and pain scores (Zhu et al. 2022)."""
