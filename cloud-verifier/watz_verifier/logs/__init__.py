"""What apps write to their standard streams."""
