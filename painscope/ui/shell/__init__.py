"""What surrounds the pages, and what they share."""
