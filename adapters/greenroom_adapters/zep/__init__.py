"""The Zep API. `routes` is the surface, `journal` the truth, and `worker` does the extraction."""
