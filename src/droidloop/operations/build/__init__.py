"""Building, running and testing the project."""
