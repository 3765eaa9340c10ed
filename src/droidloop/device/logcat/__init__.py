"""Reading the device's log."""
