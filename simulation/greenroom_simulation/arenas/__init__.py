"""The places where agents meet. A new one is a module or package, and a line in `registry`."""
