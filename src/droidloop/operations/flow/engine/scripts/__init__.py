"""JavaScript in flows."""
