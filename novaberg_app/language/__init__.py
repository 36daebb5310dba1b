"""From a message to typed intents and requests, and the decision on each."""
