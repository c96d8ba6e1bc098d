"""What a model is to tell of a track: a class, a number or tags."""
