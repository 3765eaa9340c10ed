"""Running Gradle, and reading what it printed and wrote."""
