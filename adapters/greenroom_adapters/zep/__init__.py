"""The Zep API. `routes` and `v4` are its surface, and `journal` is the truth."""
