"""The microblog: named, public and short."""
