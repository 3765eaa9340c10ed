"""One declaration per operation, in a folder per group."""
