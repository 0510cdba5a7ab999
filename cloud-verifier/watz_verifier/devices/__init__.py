"""Boards: pending, endorsed or revoked."""
