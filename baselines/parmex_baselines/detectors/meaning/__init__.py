"""`meaning`: a learned alignment, and an inference model for the pairs that it cannot settle."""
