"""From steps to class logits."""
