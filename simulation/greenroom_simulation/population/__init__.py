"""A public too large to play: the model plays archetypes, and everyone else follows from them."""
