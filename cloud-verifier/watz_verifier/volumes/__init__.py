"""The operator's say over apps' protected volumes."""
