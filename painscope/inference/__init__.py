"""Model cards, the model folder, and the networks that both species share."""
