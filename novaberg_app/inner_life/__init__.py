"""What makes a character more than her answers: goals, profiles, and reasons to speak first."""
