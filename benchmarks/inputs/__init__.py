"""Seeded inputs, shaped like what Android and its tools write."""
