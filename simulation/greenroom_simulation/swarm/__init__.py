"""The agents' side of a round, which can be done in this process or shard by shard elsewhere."""
