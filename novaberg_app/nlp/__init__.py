"""The small trained models: the encoder, the readers, the tagger, the verifier and Whisper, with their text tools."""
