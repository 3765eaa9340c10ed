"""Exploring an app, and turning the way to each crash into a short flow."""
