"""Windows, views, touch and keys."""
