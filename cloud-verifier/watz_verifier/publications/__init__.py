"""What apps publish, and the readers that it is passed on to."""
