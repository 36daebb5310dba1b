"""Text in, structure out: the encoder, the trained readers and the rules around them."""
