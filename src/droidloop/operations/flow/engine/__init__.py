"""Planning and running Maestro flows."""
