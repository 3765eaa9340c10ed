"""Putting one screen through changes of configuration and the death of its process."""
