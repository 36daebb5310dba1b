"""What every node works with: the state of a turn, and the run that collects its changes."""
