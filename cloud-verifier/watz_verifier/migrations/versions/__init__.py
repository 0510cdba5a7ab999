"""One file a revision. A revision that has shipped never changes."""
