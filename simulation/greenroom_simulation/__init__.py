"""The simulated society. Private to Greenroom: nothing here is a stable interface."""
