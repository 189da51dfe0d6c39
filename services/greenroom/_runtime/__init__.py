"""Settings, the stored study, and reaching or starting the model, embedder, FalkorDB and Ray."""
