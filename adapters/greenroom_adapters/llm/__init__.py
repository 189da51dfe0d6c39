"""The model client: `chat` speaks to the server, and `guided` turns its text into answers."""
