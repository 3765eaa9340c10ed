"""The state of the operating system: files, processes, logs, packages and activities."""
