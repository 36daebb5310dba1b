"""The two emotion streams as pure arithmetic. docs/emotion.md explains the model."""
