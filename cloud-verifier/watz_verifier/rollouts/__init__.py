"""Which board should run which release."""
