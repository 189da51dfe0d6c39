"""Advice on a draft: what readers make of it, what it lacks, and what would do better."""
