"""`zep.db`, which holds all that the Zep API has acknowledged. FalkorDB can be rebuilt from it."""
