"""Questioning agents once a run is over. Nothing here changes the run."""
