"""Log sweeps to MLflow."""
