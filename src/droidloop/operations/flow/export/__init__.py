"""Writing the journal's steps as a Maestro flow."""
