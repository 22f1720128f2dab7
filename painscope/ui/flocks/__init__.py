"""A flock's check, and its tagged sheep."""
