"""The steps of the project operations."""
