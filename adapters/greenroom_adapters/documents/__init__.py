"""From files to text, and from text to passages."""
