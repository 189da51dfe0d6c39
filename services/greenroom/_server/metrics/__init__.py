"""What Prometheus scrapes. It is all read from journals, so a restart loses nothing."""
