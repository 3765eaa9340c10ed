"""Waiting for the screen or an app."""
