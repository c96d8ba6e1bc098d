"""Networks, positional encodings and the classifier module."""
