"""Tells other systems about events."""
