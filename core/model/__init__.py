"""The model service: loading, tokens and words, packing, the forward pass."""
