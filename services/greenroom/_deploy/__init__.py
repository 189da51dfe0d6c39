"""Planning, packing and starting a deployment."""
