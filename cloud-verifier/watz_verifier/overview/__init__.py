"""Figures about the whole fleet, for the console and `watz status`."""
