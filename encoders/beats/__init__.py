"""Whether notes follow their bars, and where the beats are if they do not."""
