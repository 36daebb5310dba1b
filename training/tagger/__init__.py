"""Trains the tagger: python -m training.tagger DATA_FOLDER."""
