"""Copies of an app's SQLite databases."""
