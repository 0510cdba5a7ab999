"""Which board should run which release, and how the fleet gets there."""
