"""`meaning` as it was saved in format 2, with all that only it reads. Its answers must never change."""
