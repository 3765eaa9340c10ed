"""Touches, keys and text."""
