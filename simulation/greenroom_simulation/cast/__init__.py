"""Who takes part: stakeholders from the knowledge graph, and a public drawn by code."""
