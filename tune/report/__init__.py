"""Reports, drawn from what MLflow holds."""
