"""`rewrite` and `meaning`: alignment first, then an inference model on the pairs that could still match."""
