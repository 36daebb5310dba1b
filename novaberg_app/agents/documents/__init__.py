"""Documents as a capability: their parts of the archive, and their routes."""
