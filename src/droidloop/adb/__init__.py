"""A client of the adb server's socket."""
