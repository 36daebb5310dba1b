"""Background work that belongs to no single turn."""
