"""The nodes, and the paths that run them. Start reading at paths.py."""
