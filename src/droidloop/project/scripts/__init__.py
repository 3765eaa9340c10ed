"""Gradle scripts, read without running them."""
