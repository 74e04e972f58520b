"""Users' files: text, tables and documents. It has no public name: the other packages offer what it reads."""
