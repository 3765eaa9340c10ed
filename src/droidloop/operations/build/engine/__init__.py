"""The steps that the build operations share."""
