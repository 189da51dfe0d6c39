"""`greenroom serve`: the workbench, its API and pages, metrics, backup and the Zep API."""
