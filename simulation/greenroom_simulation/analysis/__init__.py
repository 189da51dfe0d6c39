"""What a finished run shows. Every number here is computed from its events and polls."""
