"""The commons: a world that runs out. The model decides, and the engine rules."""
