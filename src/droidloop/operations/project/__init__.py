"""Reading the project without running Gradle."""
