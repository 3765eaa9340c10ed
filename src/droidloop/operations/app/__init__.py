"""Installing, launching and stopping apps."""
