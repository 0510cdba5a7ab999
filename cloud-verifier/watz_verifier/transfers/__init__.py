"""Bundles on their way to boards."""
