"""For those who deploy Greenroom: planner, offline bundle and smoke test."""
