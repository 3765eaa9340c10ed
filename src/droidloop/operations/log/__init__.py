"""Logs, crashes and HTTP traffic."""
