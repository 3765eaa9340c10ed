"""The screen model: pure functions from a UI dump to elements, text, matches and changes."""
