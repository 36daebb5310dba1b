"""The search index over turns, memories, facts and notes, and its ranking."""
