"""Who may call the operator's API."""
