"""The Maestro flow language: pure parsing, matching and writing."""
