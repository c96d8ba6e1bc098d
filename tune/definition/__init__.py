"""What a study is: its file, its schema and its models."""
