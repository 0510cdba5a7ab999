"""A fleet of boards made of Python, which speak the real protocol to real servers."""
