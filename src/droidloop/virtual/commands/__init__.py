"""The programs of the virtual device. Every module here is loaded and registers its own."""
