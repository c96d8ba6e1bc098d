"""From predictions to scores, intervals and results."""
