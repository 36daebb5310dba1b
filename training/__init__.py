"""Rebuilds the readers' weights: `python -m training DATA_FOLDER`."""
