"""One file per node. A node reads through `run.db`, and leaves its changes for the runner to commit."""
