"""Which model fits which GPUs, and how to start it."""
