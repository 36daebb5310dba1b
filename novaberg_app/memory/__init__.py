"""What Nova remembers: the index and recall, KZG and LZG, facts, and forgetting."""
