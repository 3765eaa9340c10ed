"""Searching the project's source files and resources."""
