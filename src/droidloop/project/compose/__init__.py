"""Compose previews, and an overview of the code that draws the UI."""
