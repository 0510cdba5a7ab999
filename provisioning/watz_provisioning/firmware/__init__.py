"""Turns built images into firmware that is signed for one fleet."""
