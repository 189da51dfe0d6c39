"""A study's files, and its data in forms that other programs read."""
