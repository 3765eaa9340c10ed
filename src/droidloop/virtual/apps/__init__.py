"""The apps that come with the virtual device."""
