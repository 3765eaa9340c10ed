"""Several steps in one call: batches and flows."""
