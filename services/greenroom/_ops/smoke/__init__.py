"""`greenroom smoke`: checks of a whole stack or of one graph, and a load test."""
