"""Replaying the journal to get back to a screen after a rebuild."""
