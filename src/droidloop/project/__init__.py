"""Everything that reads the project's files or runs its tools."""
