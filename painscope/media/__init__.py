"""Photos and videos in, upright and timestamped; pictures and videos out."""
