"""Reading the screen."""
