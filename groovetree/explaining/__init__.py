"""What moved one answer."""
