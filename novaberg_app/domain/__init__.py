"""The shared types. Nothing here imports a framework."""
