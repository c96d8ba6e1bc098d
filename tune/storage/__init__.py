"""Where runs are kept: Optuna, MLflow and locks."""
