"""Databases, ANRs, release crashes and performance."""
