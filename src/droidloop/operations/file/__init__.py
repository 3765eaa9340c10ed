"""Files and the device shell."""
