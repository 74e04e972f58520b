"""The workings of the system `align`: word alignment, and the veto on changes of meaning."""
