"""Modules, compiled and signed, and the apps that they are approved for."""
