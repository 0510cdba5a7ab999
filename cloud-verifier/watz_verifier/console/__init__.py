"""Serving the web console."""
