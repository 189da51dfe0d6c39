"""The forum: pseudonymous and threaded. Ties play no part, since nobody knows who is who."""
