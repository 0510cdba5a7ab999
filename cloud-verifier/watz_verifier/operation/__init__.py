"""What it takes to run the service: health, metrics, logs and limits."""
