"""Training and measuring the networks that find beats and drum maps."""
