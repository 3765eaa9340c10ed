"""The part of mksh that the virtual device understands."""
