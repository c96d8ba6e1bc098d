"""From rhythmic trees to a score."""
