"""Installed apps: packages, activities, permissions and private files."""
