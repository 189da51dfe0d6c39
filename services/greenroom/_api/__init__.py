"""`/api/v1`, and who may use it and the Zep API."""
