"""Estimating, running, resuming and branching a study."""
