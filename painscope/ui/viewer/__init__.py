"""The picture or video on screen."""
