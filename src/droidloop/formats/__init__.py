"""Parsers and models. Nothing here talks to a device."""
