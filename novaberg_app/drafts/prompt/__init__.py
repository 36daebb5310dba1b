"""Building the Responder's prompt."""
