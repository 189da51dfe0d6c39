"""The knowledge graph and each run's graph, in FalkorDB, in Graphiti's shape."""
