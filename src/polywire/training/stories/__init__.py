"""The story models: a bi-encoder, a cross-encoder, and the same-story score between them."""
