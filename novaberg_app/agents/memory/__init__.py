"""What the user asks Nova to remember or to forget."""
