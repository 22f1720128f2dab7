"""Constructed dogs with a known gait and a known limp, as motion, as keypoints and as video."""
