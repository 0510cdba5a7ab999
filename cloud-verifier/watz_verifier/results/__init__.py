"""Appraisal for other services: a challenge, then a signed result."""
