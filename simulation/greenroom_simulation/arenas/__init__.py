"""The places where agents meet. A new platform is one new arena."""
