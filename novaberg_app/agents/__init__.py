"""Notes, the timeline and directives: their stores, and the agents that turn requests into writes."""
