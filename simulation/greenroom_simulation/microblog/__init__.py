"""The microblog arena: named, public and short."""
