"""Copying an app's database, and querying the copy."""
