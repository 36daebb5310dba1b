"""Standing orders to a character."""
