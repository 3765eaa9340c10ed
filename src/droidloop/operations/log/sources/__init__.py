"""What the log operations share: where their lines come from, and their common parameters."""
