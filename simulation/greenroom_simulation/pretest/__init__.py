"""The first reaction: each person reads each draft, and none, with no memory of the others."""
