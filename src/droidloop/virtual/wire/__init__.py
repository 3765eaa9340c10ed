"""The ADB protocols, on the side of the device and of the server."""
