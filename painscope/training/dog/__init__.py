"""Trains the dog's points and the gait's temporal network."""
