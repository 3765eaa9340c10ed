"""Finding, checking and setting up devices."""
