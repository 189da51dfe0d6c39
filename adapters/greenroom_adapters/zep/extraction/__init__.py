"""From an episode to a change in its graph, by Graphiti or by the lean extractor."""
