"""The modules that the released `train_beto.py` imports, so that researchers' copies of it keep running."""
