"""droidloop alone: every operation, and large inputs."""
