"""Wiring the Zep API to a stack, and the ways in that need more than a URL."""
